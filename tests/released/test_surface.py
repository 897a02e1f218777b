"""A program written against the release still works: names, parameters, rule ids and commands."""

import inspect
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.released import surface

HERE = Path(__file__).parent
RELEASED = json.loads((HERE / "surface.json").read_text())


def breaks(old, new):
    """The parameters on which a call that fits the list `old` may trip under `new`."""
    before, after = (inspect.signature(eval(f"lambda {each}: 0")).parameters for each in (old, new))
    in_place, broken, matched = dict(enumerate(after.values())), [], set()
    for at, was in enumerate(before.values()):
        by_name = after.get(was.name)
        match was.kind:
            case was.POSITIONAL_ONLY:
                now, kinds = in_place.get(at), (was.kind, was.POSITIONAL_OR_KEYWORD)
            case was.POSITIONAL_OR_KEYWORD:
                now, kinds = by_name if by_name is in_place.get(at) else None, (was.kind,)
            case was.VAR_POSITIONAL:
                now, kinds = in_place.get(at), (was.kind,)
            case was.KEYWORD_ONLY:
                now, kinds = by_name, (was.kind, was.POSITIONAL_OR_KEYWORD)
            case was.VAR_KEYWORD:
                now, kinds = in_place.get(len(after) - 1), (was.kind,)
        if now is None or now.kind not in kinds:
            broken.append(was.name)
            continue
        matched.add(now.name)
        if was.default is not was.empty and repr(was.default) != repr(now.default):
            broken.append(was.name)
    return broken + [
        name
        for name, now in after.items()
        if name not in matched and now.default is now.empty and not str(now).startswith("*")
    ]


@pytest.mark.parametrize(
    ("new", "compatible"),
    [
        ("a, b=1, *, c=False", True),
        ("a, b=1, d=0, *more, e=0, c=False, **options", True),
        ("a=0, b=1, c=False", True),
        ("a, *, c=False", False),
        ("x, b=1, *, c=False", False),
        ("a, b=1, *, x=False", False),
        ("a, d=0, b=1, *, c=False", False),
        ("a, b=2, *, c=False", False),
        ("a, b=1, *, c=0", False),
        ("a, b, *, c=False", False),
        ("a, *, b=1, c=False", False),
        ("a, /, b=1, *, c=False", False),
        ("a, b=1, *, c=False, d", False),
    ],
)
def test_a_signature_may_grow_and_nothing_else(new, compatible):
    assert (not breaks("a, b=1, *, c=False", new)) is compatible


@pytest.mark.parametrize("path", RELEASED["names"])
def test_a_name_keeps_its_parameters_bases_and_members(path):
    value, released = surface.resolve(path), RELEASED["names"][path]
    if "is" in released:
        assert value == surface.resolve(released["is"])
    if "parameters" in released:
        assert breaks(released["parameters"], surface.parameters(value)) == []
    if "members" in released:
        expected = {}
        for base in reversed(released["bases"]):
            assert issubclass(value, surface.resolve(base))
            expected |= RELEASED["names"].get(base, {}).get("members", {})
        expected |= released["members"]
        members = surface.members(value)
        assert expected.keys() - members.keys() == set()
        broken = {n: breaks(old, members[n]) for n, old in expected.items() if old is not None}
        assert {name: faults for name, faults in broken.items() if faults} == {}


@pytest.mark.parametrize("op", RELEASED["rules"])
def test_an_operator_keeps_its_rule_ids(op):
    ids = surface.rule_ids(surface.kernels()[op])
    for group, released in RELEASED["rules"][op].items():
        assert set(released) - {*ids["own"], *ids[group]} == set(), group


def test_run_op_and_onnx_keep_their_rule_ids():
    released = {each for group in RELEASED["other rules"].values() for each in group}
    assert released - set(surface.declared_rule_ids()) == set()


@pytest.mark.parametrize("command", RELEASED["commands"])
def test_a_command_keeps_its_arguments(command):
    arguments, released = surface.commands()[command], RELEASED["commands"][command]
    for name, was in released.items():
        now = arguments[name]
        assert (now["action"], now["default"]) == (was["action"], was["default"]), name
        assert not now["choices"] or set() < set(was["choices"]) <= set(now["choices"]), name
    required = {name for name, now in arguments.items() if now["required"]}
    assert required <= {name for name, was in released.items() if was["required"]}


@pytest.mark.parametrize(("command", "status"), RELEASED["exit statuses"].items())
def test_a_command_keeps_its_exit_status(command, status, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(HERE / "files", tmp_path / "files"))
    assert surface.exit_status(command) == status


def test_the_custom_kernel_runs():
    script = """
from acl_py.testing import check_kernel
from tests.released.custom_kernel.roll import RollKernel

report = check_kernel(RollKernel, examples=30, near_misses=100, dtypes=["float32"])
print(*sorted(+report.variants))
"""
    command = [sys.executable, "-W", "error", "-c", script]  # apart, as it registers an operator
    done = subprocess.run(command, cwd=HERE.parents[1], capture_output=True, text=True)
    assert done.stdout == "general rotation\n", done.stderr
