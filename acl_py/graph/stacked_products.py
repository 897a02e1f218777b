"""On a GPU, small products of one lhs are one launch, as for attention's query, key and value."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from typing import Any

import numpy as np

from acl_py.graph.chained_products import ChainedMatMulKernel
from acl_py.graph.steps import Step, Storage, View, rehomed
from acl_py.kernels.common.links import OPERATIONS
from acl_py.kernels.matmul import MatMulKernel
from acl_py.tensor_info import TensorInfo

# In elements. Larger products outlast a launch, and a stack is a second copy of the weights.
_LARGEST_RESULT, _LARGEST_RHS = 2**18, 2**20
_TALLEST = 4  # since a stack's results all stay in memory until the last is used
_ALIGNMENT = 16  # bytes, of each result within a stack's
_MULTIPLY = OPERATIONS.index("multiply")


def with_stacked_products(
    steps: Sequence[Step],
    outside: Collection[Storage],
    is_constant: Callable[[Storage], bool],
    stacked: Callable[[tuple[View, ...]], Storage],
) -> list[Step]:
    """`stacked` gives a constant that holds those one after another, in row-major order."""
    alike = defaultdict[object, list[Step]](list)
    writes = Counter[Storage]()  # a scatter may change lhs in place between two products
    for step in steps:
        writes.update(storage for storage, _ in step.outputs)
        is_small = _factor(step) is not None and _is_small_and_dense(step)
        if is_small and step.storages["dst"] not in outside:
            lhs, *weights = step.inputs
            if all(is_constant(storage) for storage, _ in weights):
                alike[lhs, writes[lhs.storage], *(info.shape for _, info in weights)].append(step)
    replaced: dict[Step, list[Step]] = {}
    homes: dict[Storage, tuple[Storage, int]] = {}
    for products in alike.values():
        for first in range(0, len(products) - 1, _TALLEST):
            parts = products[first : first + _TALLEST]
            whole = _stack(parts, stacked)
            replaced |= {part: [whole] * (part is parts[0]) for part in parts}
            for at, part in enumerate(parts):
                homes[part.storages["dst"]] = whole.storages["dst"], at * part.config.dst.nbytes
    return rehomed([each for step in steps for each in replaced.get(step, [step])], homes)


def _factor(step: Step) -> float | None:
    """What a matrix product's result is then multiplied by, if nothing else is done to it."""
    config = step.config
    if step.kind is MatMulKernel and config.epilogue is None and config.dst.dtype.kind == "f":
        return 1
    if step.kind is ChainedMatMulKernel and config.bias and not config.like_dst:
        is_scaled = config.links in ((_MULTIPLY, 0, 3), (_MULTIPLY, 3, 0))
        return config.numbers[0] if is_scaled else None
    return None


def _is_small_and_dense(step: Step) -> bool:
    lhs, rhs, bias, dst = (getattr(step.config, name) for name in ("lhs", "rhs", "bias", "dst"))
    is_layer = rhs.rank == 2 and (bias is None or bias.shape == rhs.shape[1:])
    is_small = 0 < dst.size <= _LARGEST_RESULT and 0 < rhs.size <= _LARGEST_RHS
    is_whole = dst.nbytes == step.storages["dst"].info.nbytes and dst.nbytes % _ALIGNMENT == 0
    is_plain = is_layer and is_small and is_whole
    return bool(is_plain and dst.region.strides_as((dst.size,)) == [1] and _rows(lhs))


def _rows(lhs: TensorInfo) -> TensorInfo | None:
    return lhs._reshaped((lhs.size // lhs.sizes[-1], lhs.sizes[-1]))


def _stack(parts: Sequence[Step], stacked: Callable[[tuple[View, ...]], Storage]) -> Step:
    config, count = parts[0].config, len(parts)
    (depth, width), dtype = config.rhs.shape, config.dst.dtype

    def matrices(height: int) -> TensorInfo:
        return TensorInfo((count, height, width), dtype)

    rows = _rows(config.lhs)
    assert rows
    results = matrices(rows.sizes[0])
    views = {"lhs": View(parts[0].storages["lhs"], rows), "dst": View(Storage(results), results)}
    for name, height in (("rhs", depth), ("bias", 1)):
        if name in parts[0].views:
            views[name] = View(stacked((*(each.views[name] for each in parts),)), matrices(height))
    origins, factors = [o for part in parts for o in part.origins], [*map(_factor, parts)]
    if factors == [1] * count:
        return Step.of(MatMulKernel, views, {}, origins)
    scales = Storage(matrices(1), np.array(factors, dtype).repeat(width))
    how: dict[str, Any] = {"links": (_MULTIPLY, 0, 1), "numbers": (), "own": 0, "like_dst": (0,)}
    return Step.of(ChainedMatMulKernel, views | {"first": View(scales, scales.info)}, how, origins)
