"""`Status.suggest`, and the `try:` line that comes from it."""

import pickle

import attrs
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import acl_py as acl
from acl_py import TensorInfo
from acl_py.kernels.core.kernel import KERNELS
from acl_py.testing import near_misses
from acl_py.validate import DeviceInfo
from acl_py.validate.config import validate
from acl_py.validate.repair.suggestions import suggest
from tests.kernels.test_conformance import CASES
from tests.support import rules_of

OPS = sorted(op for op, kind in KERNELS.items() if kind.__module__.startswith("acl_py."))
POINTS = acl.ScatterKernel.config_type(
    TensorInfo((6,), "float32"), TensorInfo((6, 2), "int32"), TensorInfo((5, 6), "float32")
)
PADDED = POINTS.dst.replace(padding=((0, 0), (0, 2)))


def best(**changes):
    return POINTS.replace(**changes).validate().suggest()[0]


@pytest.mark.slow
def test_nine_in_ten_refused_conformance_cases_of_each_operator_get_a_true_suggestion():
    helped = {}
    for config in map(acl.Config.from_dict, CASES):
        if config.dynamic or (status := config.validate()):
            continue
        suggestions = status.suggest()
        helped.setdefault(config.op, []).append(bool(suggestions))
        assert len(set(suggestions)) == len(suggestions)
        for each in suggestions:
            assert (type(each), each.profile) == (type(config), config.profile)
            assert each.validate()
            assert each.changes
    assert len(helped["scatter"]) > 300
    assert {op: np.mean(found) for op, found in helped.items() if np.mean(found) < 0.9} == {}


@pytest.mark.parametrize(
    ("fault", "change"),
    [
        ({"indices": TensorInfo((6, 2), "int64")}, "indices.dtype: int64 -> int32"),
        ({"dst": PADDED}, "dst.padding: ((0, 0), (0, 2)) -> None"),
        ({"updates": TensorInfo((None,), "float32")}, "updates.shape: (None,) -> (6,)"),
        ({"updates": TensorInfo((6,), "float16")}, "updates.dtype: float16 -> float32"),
        ({"reduction": "updat"}, "reduction: 'updat' -> 'update'"),
    ],
)
def test_the_best_suggestion_keeps_the_meaning(fault, change):
    suggestion = best(**fault, profile="acl")
    assert suggestion.changes == (change,)
    assert suggestion == POINTS.replace(profile="acl")
    assert pickle.loads(pickle.dumps(suggestion)).changes == (change,)
    assert suggestion.replace(profile=None).changes == ()


def test_mixed_dtypes_are_widened_rather_than_cut():
    status = acl.ComparisonKernel.validate(TensorInfo((2,), "float16"), TensorInfo((2,), "uint32"))
    assert status.suggest()[0].changes == (
        "lhs.dtype: float16 -> float64",
        "rhs.dtype: uint32 -> float64",
    )


def test_several_violations_are_mended_at_once():
    faults = {
        "updates": TensorInfo((6,), "float16", strides=(-1,), offset=5),
        "indices": TensorInfo((6, 2), "int64"),
        "dst": PADDED,
        "bounds": "clip",
    }
    mended = POINTS.replace(updates=POINTS.updates.replace(offset=5), profile="acl")
    assert best(**faults, profile="acl") == mended


def test_a_refusal_ends_with_what_to_try():
    status = acl.ScatterKernel.validate(
        TensorInfo((4, 7), "float32"), TensorInfo((4, 1), "int32"), TensorInfo((5, 8), "float32")
    )
    assert str(status).splitlines() == [
        "error[scatter.updates-shape]: updates needs one block of dst for each index",
        "  needs: updates.shape == indices.shape[:-1] + block",
        "  got:   updates.shape=(4, 7), indices.shape=(4, 1), block=(8,)",
        "  try:   updates.shape = (4, 8)",
    ]


@pytest.mark.parametrize("value", [None, 3.5, float("nan"), {}, [[]], np.zeros(3), "x" * 10_000])
def test_any_bad_attribute_gets_a_suggestion(value):
    assert best(reduction=value, zero_init=value).validate()


@pytest.mark.parametrize("changes", [{}, {"profile": "ge"}, {"profile": "nope"}, {"profile": []}])
def test_there_is_none_when_nothing_is_wrong_or_only_the_profile_is(changes):
    status = POINTS.replace(**changes).validate()
    assert status.suggest() == ()
    assert "try:" not in str(status)


def test_a_suggestion_obeys_the_device_that_refused():
    sizes = dict.fromkeys(("max_buffer", "global_memory", "local_memory", "max_group"), 4096)
    small = DeviceInfo(
        "small", "", "gpu", 1, **sizes, float64=False, subnormals=True, atomics64=False
    )
    config = POINTS.replace(
        updates=TensorInfo((6,), "float64"), dst=TensorInfo((5000, 6), "float64"), reduction="add"
    )
    status = validate(config, small)
    assert rules_of(status) == ["device.buffer-size", "device.float64"]
    assert status.suggest()
    assert all(validate(each, small) for each in status.suggest())


@pytest.mark.parametrize("also", [{}, {"indices": TensorInfo((6, 2), "float32")}])
def test_a_fault_outside_the_configuration_gets_no_suggestion(also):
    status = POINTS.replace(**also).validate()
    overlap = acl.validate.Finding("run.overlap", "dst shares memory", {"shared": ("updates",)}, "")
    status = attrs.evolve(status, violations=(overlap, *status.violations))
    assert status.suggest() == ()
    assert str(status).startswith("error[run.overlap]: dst shares memory")
    assert "try:" not in str(status)


def test_a_refusal_by_run_op_or_a_variant_prints_and_offers_nothing():
    kernel = acl.ScatterKernel.from_config(POINTS.replace(reduction="add"))
    updates, indices, _ = map(acl.Tensor.empty, POINTS.operands.values())
    with pytest.raises(acl.ValidationError, match=r"^error\[run.shape\]") as by_run:
        kernel.run_op(updates, indices, acl.Tensor.empty(TensorInfo((4, 6), "float32")))
    with pytest.raises(acl.ValidationError, match=r"^error\[scatter.variant") as by_variant:
        kernel.with_variant("winner")
    for status in (by_run.value.status, by_variant.value.status):
        assert status.suggest() == ()
        assert status.violations[0].rule in status._repr_html_()


def test_a_warning_can_be_mended_too():
    indices = TensorInfo((2, 3, 2), "int32", padding=((0, 0), (0, 1), (0, 0)))
    config = POINTS.replace(updates=TensorInfo((2, 3), "float32"), indices=indices, profile="acl")
    assert config.validate().warnings
    assert suggest(config, heed_warnings=True)[0].indices == TensorInfo((2, 3, 2), "int32")


@pytest.mark.slow
@pytest.mark.parametrize("op", OPS)
@settings(max_examples=20)
@given(data=st.data())
def test_any_near_miss_prints_and_gets_only_true_suggestions(op, data):
    config = data.draw(near_misses(KERNELS[op]))
    status = config.replace(profile=data.draw(st.sampled_from([None, *config.profiles]))).validate()
    suggestions = status.suggest()
    assert all(each.validate() for each in suggestions)
    assert ("try:" in str(status)) == bool(suggestions)
    assert all(each.rule in status._repr_html_() for each in status.violations)


def test_a_call_far_from_a_profile_is_ported_to_it():
    src, indices = TensorInfo((5,), "float64"), TensorInfo((3,), "int64")
    status = acl.LookupTableKernel.validate(
        src, indices, axis=0, bounds="clip", wrap_negative=True, profile="cldnn"
    )
    ported = status.suggest()[0]
    assert (ported.src.size, ported.indices.size) == (5, 3)
    assert (ported.src.rank, ported.src.dtype, ported.bounds) == (4, "float32", "skip")


def test_an_inferred_dst_is_mended_through_what_it_comes_from():
    line = TensorInfo((4,), "int8")
    status = acl.SearchSortedKernel.validate(line, line, out_dtype="int16")
    assert status.suggest()[0].changes == ("out_dtype: 'int16' -> 'int32'",)
