"""Whatever a caller passes, its verdict or its error can be shown, and is short."""

import json
from functools import reduce

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import acl_py as acl
from acl_py import TensorInfo
from acl_py.kernels.core.kernel import KERNELS
from acl_py.testing import configs, tensor_infos


class Unprintable:
    def __repr__(self):
        raise RuntimeError


def circular():
    items = []
    items += [items] * 3
    return items


# By name, as neither pytest nor Hypothesis can print some of them.
AWKWARD = {
    "long text": "x" * 100_000,
    "long list": list(range(20_000)),
    "long table": {(n,): "y" * 500 for n in range(100)},
    "large": 10**4000,
    "too large to print": -(10**5000),
    "deep": reduce(lambda inner, _: [inner], range(3000), []),
    "circular": circular(),
    "unprintable": Unprintable(),
    "array": np.arange(900),
    "array of one": np.ones(1),
}
SLIPS = {repr(each): each for each in ("chanel", None, 1.5, np.nan, True, 0, -9, 9, 2**63, b"x")}
VALUES = AWKWARD | SLIPS


def assert_displays(status):
    page, text = status._repr_html_(), str(status)
    assert json.loads(json.dumps(status.to_dict(), allow_nan=False))["accepted"] is bool(status)
    assert all(each.rule in page and each.rule in text for each in status.violations)
    assert len(page) < 60_000
    assert (
        max(len(text), len(str(acl.ValidationError(status))), len(repr(status.violations))) < 6000
    )
    for suggestion in status.suggest():
        assert suggestion.validate()
        assert len(str(suggestion.changes)) < 3000


@pytest.mark.slow
@pytest.mark.parametrize("op", KERNELS)
def test_each_bad_attribute_displays_beside_a_given_dst(op):
    config = KERNELS[op].cases.example.resolved()
    for name in (*config.attributes, "profile"):
        for value in ("chanel", 9, *AWKWARD.values()):
            assert_displays(config.replace(**{name: value}).validate())


@settings(max_examples=5 * settings().max_examples)
@given(st.sampled_from(list(KERNELS.values())).flatmap(configs), st.data())
@pytest.mark.slow
def test_every_status_displays(config, data):
    config = config.replace(profile=data.draw(st.sampled_from([None, *config.profiles])))
    if data.draw(st.booleans()):
        config = config.resolved()
    fields = st.sampled_from([*config.schema().operands, *config.attributes, "profile"])
    for name in data.draw(st.lists(fields, max_size=3, unique=True)):
        if name in config.schema().operands:
            info = data.draw(tensor_infos(broadcast=True))
            shape = [data.draw(st.sampled_from([size, None])) for size in info.shape]
            config = config.replace(**{name: info.replace(shape=shape)})
        else:
            config = config.replace(**{name: VALUES[data.draw(st.sampled_from(list(VALUES)))]})
    assert_displays(config.validate())


GOOD = acl.ScatterKernel.cases.example.to_dict()
MISTAKES = {
    "size": lambda value: TensorInfo([value], "int8"),
    "dtype": lambda value: TensorInfo([2], value),
    "padding": lambda value: TensorInfo([2], "int8", padding=value),
    "layout": lambda value: TensorInfo([2], "int8", layout=value),
    "stride": lambda value: TensorInfo([None], "int8", strides=[value]),
    "offset": lambda value: TensorInfo([2], "int8", offset=value),
    "ax[ie]s": lambda value: TensorInfo([2], "int8").transpose([value]),
    "index": lambda value: TensorInfo([2], "int8").view(value),
    "window": lambda value: acl.Window([(value, 0, 1)]),
    "format": lambda value: acl.Config.from_dict(GOOD | {"format": value}),
    "op": lambda value: acl.Config.from_dict(GOOD | {"op": value}),
}


@pytest.mark.parametrize("subject", MISTAKES)
def test_an_error_names_its_subject_and_is_short(subject):
    for value in AWKWARD.values():
        with pytest.raises((IndexError, TypeError, ValueError), match=subject) as error:
            MISTAKES[subject](value)
        assert len(str(error.value)) < 1000
