"""The rule engine, through scatter's rules."""

import inspect
import json
import pickle

import attrs
import numpy as np
import pytest

import acl_py as acl
from acl_py import TensorInfo as Info
from acl_py.validate import UNKNOWN, Attribute, DeviceInfo, Operand, Rule
from acl_py.validate.config import validate
from tests.support import rules_of

ScatterConfig = acl.ScatterKernel.config_type
PADDED = {"padding": ((0, 0), (0, 2))}


def scatter(updates=(6,), indices=(6, 2), dst=(5, 6), dtype="F32", index_dtype="S32", **attributes):
    shapes = ((updates, dtype), (indices, index_dtype), (dst, dtype))
    infos = [shape if isinstance(shape, Info) else Info(shape, kind) for shape, kind in shapes]
    return acl.ScatterKernel.validate(*infos, **attributes)


@pytest.mark.parametrize(
    ("rule", "changes"),
    [
        ("scatter.indices-rank", {"indices": ()}),
        ("scatter.index-length", {"indices": (6, 3)}),
        ("scatter.index-length", {"indices": (6, 0)}),
        ("scatter.updates-shape", {"updates": (7,)}),
        ("scatter.updates-dtype", {"updates": Info((6,), "F16")}),
        ("scatter.index-dtype", {"index_dtype": "F32"}),
        ("scatter.bool-sub", {"dtype": "bool", "reduction": "sub"}),
        ("scatter.reduction", {"reduction": "avg"}),
        ("scatter.reduction", {"reduction": {"add": np.zeros(3)}}),
        ("scatter.bounds", {"bounds": None}),
        ("scatter.zero-init", {"zero_init": "yes"}),
        ("scatter.include-self", {"include_self": "no"}),
        ("scatter.wrap-negative", {"wrap_negative": np.zeros(2)}),
        ("scatter.ordered", {"ordered": 1}),
        ("tensor.dst-overlap", {"dst": Info((5, 6), "F32", strides=(0, 1))}),
        ("profile.unknown", {"profile": "tflite"}),
        ("profile.unknown", {"profile": ["acl"]}),
        ("profile.not-modelled", {"profile": "ge"}),
    ],
)
def test_each_rule_can_be_the_only_one_broken(rule, changes):
    assert rules_of(scatter(**changes)) == [rule]


@pytest.mark.parametrize(
    ("rule", "changes"),
    [
        ("acl.scatter.dtype", {"dtype": "float64"}),
        ("acl.scatter.index-dtype", {"index_dtype": "int64"}),
        ("acl.scatter.indices-rank", {"updates": (1,), "indices": (1, 2)}),
        ("acl.scatter.index-length", {"indices": (6, 6), "dst": (2,) * 6}),
        ("acl.scatter.shape", {"updates": (6, 4, 3), "indices": (6, 1), "dst": (1, 4, 3)}),
        ("acl.scatter.padding", {"dst": Info((5, 6), "F32", **PADDED)}),
        ("acl.scatter.attributes", {"bounds": "clip"}),
        ("acl.static", {"dst": (5, None)}),
        ("acl.empty", {"dst": (5, 0)}),
        ("acl.rank", {"updates": (6, *[2] * 5), "dst": (2,) * 7}),
        ("acl.view", {"updates": Info((6,), "F32", strides=(2,))}),
        (
            "acl.padded-axes",
            {"updates": (6, 2), "dst": Info((5, 6, 2), "F32", padding=((1, 0), (0, 0), (0, 0)))},
        ),
    ],
)
def test_the_acl_profile_only_narrows(rule, changes):
    assert scatter(**changes)
    assert rules_of(scatter(**changes, profile="acl")) == [rule]


@pytest.mark.parametrize(
    ("rule", "changes"),
    [
        ("acl.scatter.zero-init", {"zero_init": True}),
        ("acl.scatter.nan", {"reduction": "max"}),
        ("acl.scatter.layout", {"dst": Info((5, 6), "F32", layout=(1, 0))}),
    ],
)
def test_a_warning_refuses_nothing(rule, changes):
    status = scatter(**changes, profile="acl")
    assert status
    assert [warning.rule for warning in status.warnings] == [rule]
    assert not scatter(**changes).warnings


def test_every_violation_is_reported_at_once_with_its_values():
    status = scatter((4, 7), (4, 1), (3, 8), index_dtype="F32", reduction="avg")
    assert rules_of(status) == ["scatter.reduction", "scatter.updates-shape", "scatter.index-dtype"]
    shape = status.violations[1]
    assert shape.values == {"updates.shape": (4, 7), "indices.shape": (4, 1), "block": (8,)}
    assert "needs: updates.shape == indices.shape[:-1] + block" in str(status)
    assert json.loads(json.dumps(status.to_dict()))["violations"][1]["values"]["block"] == [8]
    with pytest.raises(acl.ValidationError, match=r"scatter\.updates-shape") as refusal:
        status.raise_if_error()
    assert isinstance(refusal.value, ValueError)
    assert pickle.loads(pickle.dumps(refusal.value)).status == status


def test_a_dynamic_size_defers_only_what_depends_on_it():
    status = scatter((None,), (6, 2))
    assert status
    assert not status.decided
    assert [each.rule for each in status.deferred] == ["scatter.updates-shape"]
    assert scatter(dst=(None, None)).decided
    assert rules_of(scatter((None, 3), (6, 2))) == ["scatter.updates-shape"]
    unknown_k = [each.rule for each in scatter(indices=(6, None)).deferred]
    assert unknown_k == ["scatter.index-length", "scatter.updates-shape"]


def test_logic_has_three_values():
    a, b, maybe = Attribute("a"), Attribute("b"), UNKNOWN
    expected = {  # and, or, implies
        (True, maybe): (maybe, True, maybe),
        (False, maybe): (False, maybe, True),
        (maybe, True): (maybe, True, True),
        (maybe, False): (False, maybe, maybe),
        (True, False): (False, True, False),
        (False, False): (False, False, True),
    }
    for (left, right), values in expected.items():
        scope = {"a": left, "b": right}
        assert tuple(term.evaluate(scope) for term in (a & b, a | b, a.implies(b))) == values
    assert (~a).evaluate({"a": maybe}) is maybe


def test_a_term_of_any_length_or_spelling_compiles():
    odd = Attribute("{0} ') or (")
    term = odd != "{x}"
    for number in range(300):
        term &= odd != number
    values = ("{x}", 0, 299, 300, UNKNOWN)
    outcomes = [term.evaluate({odd.text: value}) for value in values]
    assert outcomes == [False, False, False, True, UNKNOWN]
    rank = Operand("x").rank
    for _ in range(301):
        rank = -rank
    assert rank.evaluate({"x": Info((2, 3), "int8")}) == -2


def test_terms_print_as_they_evaluate_and_refuse_pythons_and():
    x = Operand("x")
    term = ((x.rank - (x.shape[0] + 1)) * 2 > 0) & ~(x.padded | x.dynamic)
    assert term.text == "(x.rank - (x.shape[0] + 1)) * 2 > 0 and not (x.padded or x.dynamic)"
    with pytest.raises(TypeError, match="write &"):
        bool(0 < x.rank < 3)


@pytest.mark.parametrize(
    ("dtype", "reduction", "size", "broken"),
    [
        ("float64", "add", 5, ["device.float64"]),
        ("float64", "max", 5, []),
        ("float32", "mul", 5, ["device.subnormals"]),
        ("float32", "update", 250, []),
        ("float32", "update", 251, ["device.buffer-size"]),
    ],
)
def test_device_rules(dtype, reduction, size, broken):
    poor = DeviceInfo("poor", "", "gpu", 1, 1000, 4000, 1024, 64, False, False, False)
    infos = Info((2,), dtype), Info((2, 1), "S32"), Info((size,), dtype)
    assert rules_of(validate(ScatterConfig(*infos, reduction=reduction), poor)) == broken


def test_a_configuration_pickles_and_round_trips_through_json():
    config = scatter(
        Info((None,), "F32", strides=(-2,), offset=20),
        dst=Info((5, 6), "F32", layout=(1, 0), **PADDED),
        reduction=np.str_("max"),
        zero_init=np.True_,
        profile="acl",
    ).config
    document = json.loads(json.dumps(config.to_dict()))
    assert document["format"] == 1
    assert acl.Config.from_dict(document) == pickle.loads(pickle.dumps(config)) == config
    assert hash(acl.Config.from_dict(document)) == hash(config)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"format": 2}, "upgrade acl_py"),
        ({"op": "scater"}, "did you mean 'scatter'"),
        ({"attrs": {"reduciton": "add"}}, "did you mean 'reduction'"),
        ({"tensors": {}}, "lacks 'updates'"),
    ],
)
def test_a_malformed_document_names_its_fault(changes, cause):
    with pytest.raises(ValueError, match=cause):
        acl.Config.from_dict(scatter().config.to_dict() | changes)


def test_an_array_in_place_of_an_info_is_a_type_error():
    with pytest.raises(TypeError, match=r"updates must be a TensorInfo.*TensorInfo\.of"):
        acl.ScatterKernel.validate(np.zeros(6), Info((6, 2), "S32"), Info((5, 6), "F32"))


def test_help_shows_the_real_parameters():
    names = "updates indices dst reduction zero_init bounds wrap_negative ordered include_self"
    for entry in (acl.ScatterKernel.validate, acl.ScatterKernel.configure):
        assert " ".join(inspect.signature(entry).parameters) == f"{names} profile device"


def test_an_operator_that_names_an_unknown_profile_is_warned():
    narrow = (Rule("acl.mine.rank", Operand("dst").rank == 1),)
    with pytest.warns(UserWarning, match="'OpenVINO' in Mine.profiles; did you mean 'openvino'"):

        @attrs.frozen
        class Mine(ScatterConfig):
            profiles = {"acl": narrow, "OpenVINO": narrow}  # noqa: RUF012

    assert Mine.profiles == {"acl": narrow}


def test_a_rule_of_unknown_severity_is_an_error():
    with pytest.raises(ValueError, match="'severity' must be in"):
        Rule("mine.rank", Operand("dst").rank == 1, severity="Error")
