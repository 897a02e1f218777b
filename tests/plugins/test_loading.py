"""Plug-ins are found through their entry points, and a faulty one harms no other."""

import re

import pytest

import acl_py as acl
from acl_py.plugins import add_profile, call_kernel
from acl_py.validate import Operand, Rule
from acl_py.validate.profiles import PROFILES
from tests.plugins.support import with_plugins

PROFILE = """
import acl_py as acl
from acl_py.plugins import add_profile
add_profile({!r}, "A board", {{acl.ScatterKernel: []}})
"""
CONFIG = """
import attrs, acl_py as acl
@attrs.frozen
class Mine(acl.Config):
    op = {!r}
    dst: acl.TensorInfo
    mode: {} = attrs.field(default=0, kw_only=True)
"""
REPLACING = """
import acl_py as acl
from acl_py.kernels import entry_points
class Mine(acl.ScatterKernel):
    validate, configure = entry_points(acl.ScatterKernel.config_type)
"""
FAULTY = {  # each module, and the cause that is reported
    "absent": (None, "No module named 'absent'"),
    "bad_annotation": (CONFIG.format("mine", "dict"), "attribute 'mode' is annotated"),
    "capitals": (CONFIG.format("Mine", "int"), "lower case, got 'Mine'"),
    "exits": ("raise SystemExit('no\\nlicence')", "SystemExit: no licence"),
    "half_done": (PROFILE.format("half") + "import rowquant\n1 / 0", "ZeroDivisionError"),
    "our_kernel": (REPLACING, "'scatter' is taken by acl_py.kernels.scatter"),
    "our_operator": (CONFIG.format("gather", "int"), "'gather' is taken by <class 'acl_py."),
    "our_profile": (PROFILE.format("acl"), "'acl' is taken by acl_py."),
    "their_profile": (PROFILE.format("toy"), "'toy' is taken by rowquant"),
}
SESSION = """
import sys, warnings
warnings.simplefilter("error")
example = acl.ScatterKernel.cases.example
assert acl.Config.from_dict(example.to_dict()).replace(profile="acl").validate()
assert "rowquant" not in sys.modules

doubles = acl.TensorInfo((2, 2), "float64")
status = acl.MatMulKernel.validate(doubles, doubles, profile="toy")
assert [each.rule for each in status.violations] == ["toy.matmul.dtype"]
assert {"pyopencl", "onnx"}.isdisjoint(sys.modules)

from acl_py.kernels.core.kernel import KERNELS
assert KERNELS["scatter"] is acl.ScatterKernel and list(example.profiles) == ["acl"]
from acl_py.cli import main
assert main(["rules"]) == 0
"""


def test_each_faulty_plugin_is_named_once_and_left_out_whole(tmp_path):
    output = with_plugins(tmp_path, {name: text for name, (text, _) in FAULTY.items()}, SESSION)
    reported = re.findall(r"^acl_py ignores the plug-in '(\w+)' of \1 1\.0: (.*)", output, re.M)
    assert [name for name, _ in reported] == list(FAULTY)
    assert [(name, said) for name, said in reported if FAULTY[name][1] not in said] == []
    assert "row_quantize(src, codes, scales)" in output
    assert "matmul, profile toy (An imaginary board)" in output
    assert "mine(" not in output.lower()


@pytest.mark.parametrize(
    ("name", "rules", "cause"),
    [
        ("My board", {}, "lower case"),
        ("none", {}, "not 'none'"),
        ("board", {"scatter": []}, "a kernel's class"),
        ("board", {acl.ScatterKernel: ["dst.rank == 1"]}, "a list of Rules"),
        ("board", {acl.ScatterKernel: [Rule("board.x", Operand("lhs").rank == 1)]}, "'lhs'"),
    ],
)
def test_a_malformed_profile_is_refused(name, rules, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        add_profile(name, "A board", rules)
    assert name not in PROFILES


def test_a_profile_that_is_declared_again_has_its_new_rules(request):
    request.addfinalizer(lambda: PROFILES.pop("board"))
    example = acl.ScatterKernel.cases.example.replace(profile="board")
    for rank in (1, 2):
        add_profile(
            "board", "", {acl.ScatterKernel: [Rule("board.x", Operand("dst").rank == rank)]}
        )
        assert bool(example.validate()) is (rank == 2)


def test_call_kernel_takes_tensors_and_an_out_for_each_output():
    src, positions = acl.Tensor.from_numpy([3.0, 9.0, 5.0]), acl.Tensor.from_numpy([0, 0])
    values, same = call_kernel(acl.TopKValuesKernel, src, k=2, out=(None, positions))
    assert same is positions
    assert (values.numpy().tolist(), positions.numpy().tolist()) == ([9, 5], [1, 2])


@pytest.mark.parametrize(
    ("kernel", "inputs", "keywords", "cause"),
    [
        (acl.ScatterKernel, 3, {}, "must infer every output"),
        (acl.TopKValuesKernel, 2, {"k": 1}, "inputs are src, got 2"),
        (acl.TopKValuesKernel, 1, {"k": 1, "out": [0]}, r"tuple \(values, positions\)"),
    ],
)
def test_call_kernel_names_a_misuse(kernel, inputs, keywords, cause):
    with pytest.raises(TypeError, match=cause):
        call_kernel(kernel, *[[1.0]] * inputs, **keywords)
