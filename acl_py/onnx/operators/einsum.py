"""Einsum, as matrix products of its inputs from left to right."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from acl_py.kernels.matmul import MatMulKernel
from acl_py.onnx import rules
from acl_py.onnx.lowering import NodeLowering
from acl_py.onnx.operators.formulas import binary, cast, reduced, widened
from acl_py.onnx.operators.reshaping import reshaped
from acl_py.onnx.operators.views import stretched, transposed
from acl_py.onnx.values import Dim, Value, plain, product
from acl_py.tensor_info import TensorInfo

_TERM = r"[A-Za-z]*(\.\.\.)?[A-Za-z]*"
_ELLIPSIS = "76543210"  # a letter for each axis that it stands for, counted from the last


class _Labelled(NamedTuple):
    value: Value
    letters: str

    @property
    def sizes(self) -> dict[str, Dim]:
        return dict(zip(self.letters, self.value.dims, strict=True))


def _einsum(node: NodeLowering, *tensors: Value) -> Value:
    try:
        terms, wanted = _parse(node.attributes["equation"], [each.rank for each in tensors])
    except ValueError as error:
        node.require(rules.EINSUM_EQUATION, fault=str(error))
    values = [widened(node, each) for each in tensors] if len(tensors) > 1 else tensors
    operands = [_diagonal(node, *each) for each in zip(values, terms, strict=True)]
    result = _summed(node, operands[0], wanted + "".join(terms[1:]))
    for at, operand in enumerate(operands[1:], 2):
        needed = wanted + "".join(terms[at:])
        result = _contracted(node, result, _summed(node, operand, needed + result.letters), needed)
    return cast(node, _ordered(node, result, wanted), tensors[0].dtype)


def _parse(equation: str, ranks: Sequence[int]) -> tuple[list[str], str]:
    """A letter for each axis of each input, and of the result."""
    left, arrow, right = equation.replace(" ", "").partition("->")
    if len(written := left.split(",")) != len(ranks):
        raise ValueError(f"it has {len(written)} terms for {len(ranks)} inputs")
    for term in (*written, right):
        if len(term) > 11 or not re.fullmatch(_TERM, term):
            raise ValueError(f"{term[:40]!r} is not up to 8 letters and at most one ellipsis")
    terms = []
    for term, rank in zip(written, ranks, strict=True):
        spare = max(0, rank - len(term) + 3)
        terms.append(term.replace("...", _ELLIPSIS[max(0, 8 - spare) :]))
        if len(terms[-1]) != rank:
            raise ValueError(f"{term!r} does not fit an input of {rank} axes")
    counts = Counter("".join(terms))
    if not arrow:
        right = "..." + "".join(sorted(c for c in counts if c.isalpha() and counts[c] == 1))
    wanted = right.replace("...", "".join(filter(counts.get, _ELLIPSIS)))
    if len(set(wanted) & set(counts)) != len(wanted):
        raise ValueError(f"{right!r} repeats a letter, or has one that no input has")
    return terms, wanted


def _diagonal(node: NodeLowering, value: Value, term: str) -> _Labelled:
    axes = {letter: [at for at, each in enumerate(term) if each == letter] for letter in term}
    for letter, own in axes.items():
        sizes = tuple({*plain(value.dims[at] for at in own)} - {None})
        node.require(rules.EINSUM_SIZES, letter, sizes=sizes)

    def placed(info: TensorInfo, sizes: tuple[int, ...]) -> TensorInfo:
        start, _, strides, _ = info.region
        steps = [sum(strides[at] for at in own) for own in axes.values()]
        return TensorInfo(sizes, info.dtype, strides=steps, offset=start)

    shape = [value.dims[own[0]] for own in axes.values()]
    return _Labelled(node.view(value, shape, placed), "".join(axes))


def _summed(node: NodeLowering, operand: _Labelled, needed: str) -> _Labelled:
    value, letters = operand
    if not (axes := tuple(at for at, letter in enumerate(letters) if letter not in needed)):
        return operand
    return _Labelled(reduced(node, "sum", value, axes), _among(letters, needed))


def _among(letters: str, others: str, *, found: bool = True) -> str:
    return "".join(letter for letter in letters if (letter in others) == found)


def _ordered(node: NodeLowering, operand: _Labelled, letters: str) -> Value:
    return transposed(node, operand.value, [*map(operand.letters.index, letters)])


def _contracted(node: NodeLowering, lhs: _Labelled, rhs: _Labelled, needed: str) -> _Labelled:
    shared, sizes = _among(lhs.letters, rhs.letters), lhs.sizes | rhs.sizes
    for letter in shared:
        pair = lhs.sizes[letter], rhs.sizes[letter]
        node.require(rules.EINSUM_SIZES, letter, sizes=tuple({*plain(pair)} - {None, 1}))
        sizes[letter] = max(pair, key=lambda size: (size != 1, isinstance(size, int)))
    batch, depth = _among(shared, needed), _among(shared, needed, found=False)
    rows, columns = (_among(each.letters, shared, found=False) for each in (lhs, rhs))

    def matrices(operand: _Labelled, *groups: str) -> Value:
        letters = "".join(groups)
        whole = stretched(node, _ordered(node, operand, letters), [sizes[c] for c in letters])
        return reshaped(node, whole, [product(tuple(sizes[c] for c in each)) for each in groups])

    left, right = matrices(lhs, batch, rows, depth), matrices(rhs, batch, depth, columns)
    result = (
        node.compute(MatMulKernel, left, right) if depth else binary(node, "multiply", left, right)
    )
    letters = batch + rows + columns
    return _Labelled(reshaped(node, result, [sizes[letter] for letter in letters]), letters)


OPERATORS: dict[str, Callable[..., Value]] = {"Einsum": _einsum}
