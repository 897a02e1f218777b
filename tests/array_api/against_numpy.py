"""Small programs, each run by NumPy and on Tensors of any strides.

A program is drawn as `(function, *arguments)`. It gets the namespace first, and each NumPy array
among its arguments as that library's.
"""

import math
import operator
import warnings

import numpy as np
import pytest
from hypothesis import assume
from hypothesis import strategies as st
from hypothesis.extra import numpy as nps

import acl_py as acl
from acl_py import array_api
from acl_py.testing import assert_same_bits

SHAPES = nps.array_shapes(min_dims=0, max_dims=4, min_side=0, max_side=4) | nps.array_shapes(
    max_dims=4, min_side=2, max_side=3
)
ARITHMETIC = "add sub mul truediv floordiv mod and or xor lshift rshift".split()  # noqa: SIM905
# Every sum and product of a few of these is exact, in whatever order.
EXACT = st.sampled_from([1, 2, 0])


def arrays(dtypes, shapes=SHAPES, elements=None):
    return dtypes.flatmap(
        lambda dtype: nps.arrays(
            dtype,
            shapes,
            elements=None if elements is None else elements.map(dtype.type),
            fill=st.nothing(),
        )
    )


def strided(draw, array):
    """A Tensor of these values with its axes in any order, and reversed or spaced out."""
    order = draw(st.permutations(range(array.ndim)))
    steps = [draw(st.sampled_from([1, -1, 2])) for _ in order]
    key = (*(slice(None, None, step) for step in steps), ...)
    room = np.ones(
        [array.shape[a] * abs(s) for a, s in zip(order, steps, strict=True)], array.dtype
    )
    room[key] = array.transpose(order)
    return acl.Tensor.from_numpy(room)[key].transpose(np.argsort(order).tolist())


def check(draw, function, *arguments):
    def placed(value, place):
        if isinstance(value, tuple):
            return tuple(placed(each, place) for each in value)
        return place(value) if isinstance(value, np.ndarray) else value

    tensors = placed(arguments, lambda array: strided(draw, array))
    try:
        with warnings.catch_warnings(action="ignore"):
            expected = function(np, *placed(arguments, np.copy))
    except (TypeError, ValueError, IndexError, OverflowError) as error:
        kinds = (TypeError, ValueError, IndexError, OverflowError)
        with pytest.raises(tuple(kind for kind in kinds if isinstance(error, kind))):
            function(array_api, *tensors)
        return
    with np.errstate(all="ignore"):
        actual = function(array_api, *tensors)
    if not isinstance(expected, tuple | list):
        actual, expected = [actual], [expected]
    for ours, theirs in zip(actual, expected, strict=True):
        assert isinstance(ours, acl.Tensor)
        assert_same_bits(ours.numpy(), theirs, any_nan=True)


def operators(draw, dtypes, names=(*ARITHMETIC, "eq", "ne", "lt", "le", "gt", "ge")):
    name = draw(st.sampled_from(names))
    shapes = draw(nps.mutually_broadcastable_shapes(num_shapes=2, min_side=0, max_side=3))
    x, y = (draw(arrays(dtypes, shape)) for shape in shapes.input_shapes)
    y = draw(st.just(y) | st.integers(-3, 300) | st.floats(-4, 4, width=16))
    form = draw(st.sampled_from(["plain", "reflected", "in place"][: 2 + (name in ARITHMETIC)]))
    apply = getattr(operator, f"__{'i' * (form == 'in place')}{name}__")
    return (lambda xp, x, y: apply(y, x) if form == "reflected" else (apply(x, y), x)), x, y


def products(draw, dtypes):
    numbers = dtypes.filter(lambda dtype: dtype.kind != "b")
    shapes = draw(nps.mutually_broadcastable_shapes(signature=np.matmul.signature, max_side=3))
    x, y = (draw(arrays(numbers, shape, EXACT)) for shape in shapes.input_shapes)
    programs = [
        lambda xp, x, y: x @ y,
        lambda xp, x, y: (x[..., None] ** 2, 2**x),
        lambda xp, x, y: xp.tensordot(x, y, axes=1),
        lambda xp, x, y: xp.tensordot(x, x, axes=([-1], [-1])),
        lambda xp, x, y: xp.vecdot(x, x),
    ]
    return draw(st.sampled_from(programs)), x, y


def _key(draw, shape):
    """Any mixture of basic and advanced items. A few are out of range, or do not broadcast."""
    items, axis, count = [], 0, draw(st.integers(0, 3))
    while axis < len(shape) and draw(st.integers(0, 5)):
        size, kind = shape[axis], draw(st.sampled_from("aaaismmnbe"))
        positions = st.integers(-size, max(size - 1, 0)) if draw(st.integers(0, 9)) else st.just(4)
        if kind == "a":
            form = st.sampled_from([(count,), (2, 1), (1,), ()])
            dtype = st.sampled_from([np.dtype("int64"), np.dtype("int32")])
            array = draw(arrays(dtype, form, positions))
            items.append(array.tolist() if array.size and draw(st.booleans()) else array)
        elif kind == "m":
            items.append(draw(nps.arrays(bool, shape[axis : axis + draw(st.integers(1, 2))])))
            axis += items[-1].ndim - 1
        elif kind in "is":
            items.append(draw(positions if kind == "i" else st.slices(size)))
        else:
            if kind == "e" and not any(item is ... for item in items):
                items.append(...)
                axis = draw(st.integers(axis, len(shape)))
            else:
                items.append(draw(st.booleans()) if kind == "b" else None)
            continue
        axis += 1
    assume(len(shape) + sum(item is None or isinstance(item, bool) for item in items) < 7)
    return tuple(items)


def _picks(x, key):
    """The shape of x[key]. NumPy overlooks some stray indices if that is empty, and we do not."""
    try:
        with warnings.catch_warnings(action="ignore"):
            shape = x[key].shape
    except IndexError:
        return ()
    if 0 in shape:
        given = [np.asarray(item) for item in key if isinstance(item, list | np.ndarray)]
        assume(x.size and not any((each == 4).any() for each in given))
    return shape


def indexing(draw, dtypes):
    x = draw(arrays(dtypes))
    _picks(x, key := _key(draw, x.shape))
    return (lambda xp, x, key: x[key]), x, key


def assignment(draw, dtypes):
    def assign(xp, x, key, value):
        x[key] = x[::-1][key] if value is None else value
        return x

    x = draw(arrays(dtypes))
    shape = _picks(x, key := _key(draw, x.shape))
    shapes = st.sampled_from([shape, shape[1:], (1,) * len(shape), ()])
    values = arrays(st.just(x.dtype), shapes) | arrays(dtypes, shapes, EXACT)
    return assign, x, key, draw(values | st.sampled_from([None, 1, 2.5]))


def _axis(draw, x, extra=0):
    return draw(st.integers(-x.ndim - extra, max(x.ndim + extra - 1, 0)))


def rearrangements(draw, dtypes):
    x = draw(arrays(dtypes, SHAPES.filter(len)))
    axis, other, new = _axis(draw, x), _axis(draw, x), _axis(draw, x, 1)
    some, n = draw(st.sampled_from([axis, None])), draw(st.integers(-1, 3))
    shape = [*draw(st.permutations(x.shape))]
    shape[:2] = draw(st.sampled_from([shape[:2], [-1], [1, math.prod(shape[:2])], [2, -1]]))
    counts = draw(nps.arrays("int64", x.shape[axis], elements=st.integers(0, 2)))
    programs = [
        lambda xp, x: (x.T, x.mT, +x.astype(int) if x.dtype == bool else +x),
        lambda xp, x: x.reshape(shape),
        lambda xp, x: xp.stack([x, x[::-1]], axis=new),
        lambda xp, x: xp.concat([x, x[::-1]], axis=some),
        lambda xp, x: xp.split(x, abs(n) + 1, axis) + xp.split(x, [n, 2], axis),
        lambda xp, x: (xp.flip(x, axis=some), xp.moveaxis(x, axis, other)),
        lambda xp, x: (xp.expand_dims(x, axis=new), xp.squeeze(x, axis=some)),
        lambda xp, x: xp.broadcast_arrays(x, x[..., None]),
        lambda xp, x: xp.roll(x, n, axis=some),
        lambda xp, x: xp.repeat(x, abs(n), axis=some),
        lambda xp, x: xp.repeat(x, xp.asarray(counts), axis=axis),
        lambda xp, x: (xp.tril(x[None], k=n), xp.triu(x[None], k=n)),
        lambda xp, x: xp.meshgrid(x.reshape(-1)[:3], x.reshape(-1)[:2], x.reshape(-1)),
        lambda xp, x: xp.take_along_axis(x, xp.zeros((1,) * x.ndim, "int64"), axis=axis),
    ]
    assume(x.size or draw(st.booleans()))
    return draw(st.sampled_from(programs[: None if x.size else -1])), x


def reductions(draw, dtypes):
    x = draw(arrays(dtypes, SHAPES.filter(len), EXACT))
    name = draw(st.sampled_from("sum prod mean min max any all argmin argmax".split()))  # noqa: SIM905
    how = {"axis": draw(st.sampled_from([_axis(draw, x), None])), "keepdims": draw(st.booleans())}
    assume(name != "prod" or x.size < 16)
    return (lambda xp, x: getattr(x, name)(**how)), x


def computations(draw, dtypes):
    x = draw(arrays(dtypes, SHAPES.filter(len)))
    axis, n = _axis(draw, x), draw(st.integers(0, 2))
    on_numbers = [
        lambda xp, x: (-x, abs(x), xp.square(x), xp.round(x)),
        lambda xp, x: xp.asarray(xp.trunc(x), dtype="float64"),
        lambda xp, x: xp.copysign(x, x[::-1]),
    ]
    programs = [
        lambda xp, x: ~x,
        lambda xp, x: (xp.isfinite(x), xp.signbit(x), xp.count_nonzero(x, axis=axis)),
        lambda xp, x: xp.diff(x, n=n, axis=axis, prepend=x),
        lambda xp, x: xp.searchsorted(xp.sort(x.reshape(-1)), x, side="right"),
        lambda xp, x: xp.unique(x != 0, return_counts=True),
    ]
    return draw(st.sampled_from(programs + on_numbers * (x.dtype != bool))), x


def creation(draw, dtypes):
    x, dtype, count = draw(arrays(dtypes)), draw(st.none() | dtypes), draw(st.integers(0, 9))
    numbers = st.integers(0, 100) | st.floats(0, 100) | st.just(-0.0)
    if dtype is None or dtype.kind != "u":
        numbers |= st.integers(-100, 0) | st.floats(-100, 0)
    start, stop, flag = draw(numbers), draw(numbers), draw(st.booleans())
    step = draw(numbers.filter(lambda step: abs(step) > 0.05))
    bins = draw(nps.arrays("int64", x.size, elements=st.integers(0, 5)))
    programs = [
        lambda xp, x: (xp.zeros(x.shape, dtype), xp.ones(count, dtype), xp.full(2, 3, dtype)),
        lambda xp, x: (xp.zeros_like(x, dtype), xp.ones_like(x), xp.full_like(x, 7, dtype)),
        lambda xp, x: xp.eye(count, 3, k=count % 3 - 1, dtype=dtype),
        lambda xp, x: xp.linspace(start, stop, count, endpoint=flag, dtype=dtype),
        lambda xp, x: xp.bincount(xp.asarray(bins), minlength=count),
        lambda xp, x: xp.bincount(xp.asarray([*bins, 0]), xp.concat([x.reshape(-1), xp.ones(1)])),
        lambda xp, x: xp.arange(start, stop, step, dtype=dtype),
    ]
    return draw(st.sampled_from(programs[: -1 if dtype == np.dtype(bool) else None])), x


PROGRAMS = [
    *(operators, products, indexing, assignment),
    *(rearrangements, reductions, computations, creation),
]
