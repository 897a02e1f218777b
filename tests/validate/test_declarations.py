"""Float and tuple attributes, roles, and arithmetic on sizes that may be dynamic."""

import json
import pickle

import attrs
import numpy as np
import pytest

from acl_py import Config
from acl_py import TensorInfo as Info
from acl_py.validate import (
    Attribute,
    Operand,
    Output,
    Rule,
    ceildiv,
    elementwise,
    function,
    inferred,
    length,
    product,
    sliding_size,
)
from acl_py.validate.io import json_form
from tests.support import rules_of

src, window = Operand("src"), Attribute("window")
_fits = Rule("slide.window-rank", length(window) == src.rank)


@attrs.frozen
class Named(Config):
    """Its subclasses inherit `op`, so they are not registered."""


Named.op = "slide"


@attrs.frozen
class Slide(Named):
    inferred_dst = inferred(
        sliding_size(src.shape, window, 2, 1, 1, 0).named("places", given=_fits), src.dtype
    )
    src: Info
    dst: Output = None
    window: tuple[int, ...] = attrs.field(default=(1, 3), kw_only=True)
    scale: float = attrs.field(default=1.0, kw_only=True)
    bounds: tuple[float, ...] = attrs.field(default=(), kw_only=True)


SRC = Info((None, 8), "float32")


@pytest.mark.parametrize(
    ("term", "value"),
    [
        (2 * src.shape[1] - 1, 15),
        ((20 // src.shape[1], 20 % src.shape[1], 20 - src.shape[1]), (2, 4, 12)),
        ((ceildiv(src.shape[1], 3), ceildiv(src.shape[0], 3)), (3, None)),
        (ceildiv(src.shape, 3), (None, 3)),
        (elementwise(max)(src.shape, (9, 9)), (None, 9)),
        ((product(src.shape), product(src.shape[1:])), (None, 8)),
        (sliding_size(src.shape, 3, 2, 2, 1, 2), (None, 4)),
        (sliding_size(src.shape, 11, 2, 1, 1, 0), (None, 0)),
    ],
)
def test_a_dynamic_size_flows_through_arithmetic(term, value):
    shape = term if isinstance(value, tuple) else (term,)
    assert inferred(shape, "bool").evaluate({"src": SRC}).shape == np.index_exp[value]


def test_inference_keeps_a_dynamic_batch_and_refuses_an_unknown_rank():
    assert Slide(SRC).resolved().dst == Info((None, 4), "float32")

    @attrs.frozen
    class Opaque(Slide):
        inferred_dst = inferred(function(lambda shape: shape[::-1])(src.shape), "bool")

    assert rules_of(Opaque(SRC).validate()) == ["tensor.dst-size"]
    assert Opaque(SRC, Info((8, None), "bool")).validate()


def test_floats_are_told_apart_by_their_bits_everywhere():
    configs = [Slide(SRC, scale=each) for each in (0.0, -0.0, np.nan, np.inf, -np.inf, 0.1)]
    configs += [Slide(SRC, bounds=(1, each.scale)) for each in configs]
    assert len({*configs}) == len(configs)
    for config in configs:
        document = json.loads(json.dumps(config.to_dict(), allow_nan=False))
        for again in (
            json_form.read(document, {"slide": Slide}),
            pickle.loads(pickle.dumps(config)),
        ):
            assert again in {config}
    assert Slide(SRC, scale=np.float32(2)) == Slide(SRC, scale=2) == Slide(SRC, scale=2.0)
    assert configs[1].scale == 0


def test_a_tuple_has_one_spelling():
    spellings = [[2, 3], np.array([2, 3]), (np.int8(2), 3)]
    assert {Slide(SRC, window=each) for each in spellings} == {Slide(SRC, window=(2, 3))}
    assert {Slide(SRC, bounds=each) for each in spellings} == {Slide(SRC, bounds=(2.0, 3.0))}


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(("scale", each) for each in (True, "1", None, 10**400, (1.0,))),
        *(("bounds", each) for each in (1.0, (True,), (1.0, "1"), (10**400,))),
        *(("window", each) for each in (3, (1, 2.0), (True, 1), "12", [[1, 2]], None)),
    ],
)
def test_a_value_of_another_type_is_refused_with_a_repair(name, value):
    status = Slide(SRC, **{name: value}).validate()
    assert rules_of(status) == [f"slide.{name}"]
    assert status.suggest()[0].validate()


def test_outputs_come_last():
    @attrs.frozen
    class Backwards(Named):
        result: Output
        src: Info

    with pytest.raises(TypeError, match="outputs"):
        Backwards.schema()
