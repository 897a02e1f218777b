"""`Status.suggest`, and the `try:` line that comes from it."""

import pickle

import attrs
import numpy as np
import pytest

import acl_py as acl
from acl_py import TensorInfo
from acl_py.validate import DeviceInfo
from acl_py.validate.config import validate
from acl_py.validate.suggestions import suggest
from tests.support import rules_of
from tests.test_conformance import CASES

POINTS = acl.ScatterKernel.config_type(
    TensorInfo((6,), "float32"), TensorInfo((6, 2), "int32"), TensorInfo((5, 6), "float32")
)
PADDED = POINTS.dst.replace(padding=((0, 0), (0, 2)))


def best(**changes):
    return POINTS.replace(**changes).validate().suggest()[0]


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


def test_a_warning_can_be_mended_too():
    indices = TensorInfo((2, 3, 2), "int32", padding=((0, 0), (0, 1), (0, 0)))
    config = POINTS.replace(updates=TensorInfo((2, 3), "float32"), indices=indices, profile="acl")
    assert config.validate().warnings
    assert suggest(config, heed_warnings=True)[0].indices == TensorInfo((2, 3, 2), "int32")
