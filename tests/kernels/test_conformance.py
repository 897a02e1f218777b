"""The recorded answers of other libraries; see conformance/README.md."""

import json
from pathlib import Path

import numpy as np
import pytest

import acl_py as acl
from acl_py.kernels.core.kernel import KERNELS
from acl_py.testing import Guarded, assert_same_bits

CASES = [
    case
    for path in sorted((Path(__file__).parents[1] / "conformance").glob("*.jsonl"))
    for case in map(json.loads, path.read_text().splitlines())
]


def cases_with(key):
    return pytest.mark.parametrize("case", [c for c in CASES if key in c], ids=lambda c: c["id"])


def array_of(fields):
    values = [float(value) if isinstance(value, str) else value for value in fields["data"]]
    return np.array(values, fields["dtype"]).reshape(fields["shape"])


def arrays_of(case):
    names = KERNELS[case["op"]].config_type.schema().operands
    given = ((name, case["tensors"].get(name, {})) for name in names)
    return {name: array_of(fields) for name, fields in given if "data" in fields}


def operands_of(kernel, case):
    arrays = arrays_of(case)
    return [Guarded(info, arrays.get(name)) for name, info in kernel.config.operands.items()]


@cases_with("accepted")
def test_verdict(case):
    config = acl.Config.from_dict(case)
    status = config.validate()
    assert bool(status) == (case["accepted"] and case.get("well_formed", True)), status
    if "well_formed" in case and not config.dynamic:
        assert bool(config.replace(profile=None).validate()) == case["well_formed"]


@cases_with("expected")
def test_value(case):
    kind, expected = KERNELS[case["op"]], array_of(case["expected"])
    kernel = kind.from_config(acl.Config.from_dict(case))
    operands = operands_of(kernel, case)
    kernel.run_op(*(operand.tensor for operand in operands))
    operands[-1].assert_holds(expected, any_nan=True)
    reference = kind.reference(*arrays_of(case).values(), **case["attrs"])
    assert_same_bits(reference, expected, any_nan=True)


@cases_with("raises")
def test_refusal(case):
    kind, config = KERNELS[case["op"]], acl.Config.from_dict(case)
    if case["raises"] == "ValidationError":
        with pytest.raises(acl.ValidationError):
            kind.from_config(config)
    else:
        kernel = kind.from_config(config)
        operands = operands_of(kernel, case)
        with pytest.raises(IndexError):
            kernel.run_op(*(operand.tensor for operand in operands))
        operands[-1].assert_unchanged()
    with pytest.raises(ValueError if case["raises"] == "ValidationError" else IndexError):
        kind.reference(*arrays_of(case).values(), **case["attrs"])


def test_the_acl_profile_warns_of_each_scatter_that_acl_miscomputes_and_few_others():
    warned = {True: [], False: []}
    for case in (case for case in CASES if "acl_miscomputes" in case):
        status = acl.Config.from_dict(case | {"profile": "acl"}).validate()
        assert status, status
        strides = [each for each in status.warnings if each.rule.startswith("acl.scatter.stride-")]
        warned[case["acl_miscomputes"]].append(bool(strides))
    assert warned[True] == [True] * 16
    assert len(warned[False]) == 55
    assert sum(warned[False]) <= 2
