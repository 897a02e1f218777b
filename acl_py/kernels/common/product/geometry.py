"""The host half of product.cl: a job as batches of matrix products."""

import math
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

import attrs
import numpy as np

from acl_py.dtypes import DType
from acl_py.integers import round_up
from acl_py.kernels.common.addressing import Divisor, Walk, broadcast_to, part
from acl_py.kernels.common.epilogue import epilogue_argument, epilogue_macros
from acl_py.kernels.common.exact import DOT_BLOCK
from acl_py.kernels.common.links import link_macros, link_parameters
from acl_py.kernels.core import variant
from acl_py.kernels.core.job import Job, Macros, Program, element
from acl_py.kernels.core.plan import MAX_ITEMS, Plan, Value
from acl_py.kernels.core.structs import Fields
from acl_py.runtime.commands import Buffer
from acl_py.strides import Region, lay_out
from acl_py.tensor_info import TensorInfo
from acl_py.validate import Rule, function

DST, LHS, RHS, BIAS, LHS_ZERO, RHS_ZERO, SCALE, DST_ZERO = range(8)

REARRANGE = Program(
    Path(__file__).with_name("rearrange.cl"),
    lambda job: element(operands(job.config)[RHS].dtype, bits_only=True),
)


CHAIN_INPUTS = ("first", "second")  # of a product that has `links`, as in product.cl


class Taps(NamedTuple):
    """Along a spatial axis, tap t of place p is at `first + p * stride + t * dilation`."""

    first: int
    stride: int
    dilation: int


@attrs.frozen
class Product:
    """Matrix products of (height, depth) by (depth, width).

    Attributes:
        regions: Of the operands from DST on, each as (*batch, rows, *spatial, columns). With
            spatial axes the batch is the groups, lhs's rows are images and its columns channels.
            Beside lhs and rhs, all have dst's shape.
        taps: For each spatial axis.
    """

    regions: tuple[Region, ...]
    taps: tuple[Taps, ...] = ()

    @property
    def _rows(self) -> int:
        return -2 - len(self.taps)

    @property
    def count(self) -> int:
        return math.prod(self.regions[DST].shape[: self._rows])

    @property
    def height(self) -> int:
        return math.prod(self.regions[DST].shape[self._rows : -1])

    @property
    def width(self) -> int:
        return self.regions[RHS].shape[-1]

    @property
    def depth(self) -> int:
        return math.prod(self.regions[RHS].shape[self._rows : -1])

    def runs_down(self, operand: int) -> bool:
        """Whether an element's neighbour in memory is in the next row, not column or group."""
        _, shape, strides, _ = self.regions[operand]
        axes = [axis for axis in range(-len(shape), 0) if shape[axis] > 1 and strides[axis]]
        return self._rows <= min(axes, key=lambda axis: abs(strides[axis]), default=-1) < -1

    def in_runs(self, job: Job[Any], operand: int, run: int, *, axis: int = -1) -> bool:
        return self.regions[operand].in_runs(axis, run) and job.aligned(names(job.config)[operand])

    def with_rhs(self, rhs: Region) -> Self:
        return attrs.evolve(self, regions=(*self.regions[:RHS], rhs, *self.regions[RHS + 1 :]))

    def rhs_alone(self) -> Self:
        """For packing: what does not depend on the other operands, so that plans can share it."""
        return type(self)(
            (self.regions[RHS],) * len(self.regions), (Taps(0, 0, 0),) * len(self.taps)
        )

    def rhs_in_steps(self, step: int) -> Self:
        """With the matrices of rhs `step` apart, and nothing else said of it."""
        shape = self.regions[RHS].shape
        batch, rest = shape[: self._rows], (0,) * -self._rows
        strides = (
            step * each for each in lay_out(batch, ((0, 0),) * len(batch), range(len(batch)))
        )
        return self.with_rhs(Region(0, shape, (*strides, *rest)))

    def rearranged(
        self,
        job: Job[Any],
        plan: Plan,
        order: Sequence[int],
        *,
        aligned: bool = False,
        pitch: int = 1,
    ) -> tuple[Self, Value]:
        """With rhs dense in this order of its axes, outermost first, and its buffer.

        If `aligned`, it also starts at a multiple of four elements. Its rows are padded to a
        multiple of `pitch`.
        """
        rhs, name = self.regions[RHS], names(job.config)[RHS]
        padded = (*rhs.shape[:-1], round_up(rhs.shape[-1], pitch))
        dense = Region(0, rhs.shape, lay_out(padded, ((0, 0),) * len(order), order))
        walk = Walk.over(dense, rhs, any_order=True)
        is_so = all(len(set(axis.strides)) == 1 for axis in walk.axes)
        if not walk.count or (is_so and not (aligned and rhs.start % 4)):
            return self, plan.operand(name)

        def write(plan: Plan, source: Buffer, packed: Buffer) -> None:
            plan.launch(REARRANGE, "rearrange", walk.count, source, packed, walk, walk.count)

        nbytes = math.prod(padded) * operands(job.config)[RHS].dtype.itemsize
        return self.with_rhs(dense), plan.packed(name, nbytes, write)

    def struct(self, given: int = 0, signed: int = 0, dst_zero: int = 0) -> Fields:
        rows, regions = self._rows, self.regions
        dst, lhs, rhs = regions[: RHS + 1]
        batch = dst.shape[:rows]
        walk = Walk.over(*(broadcast_to(part(each, slice(rows)), batch) for each in regions))
        head: list[Any] = [walk]
        if self.taps:
            head = [*walk.starts, *walk.axes[0].strides, Divisor(rhs.shape[rows] or 1)]
            for axis, taps in zip(range(-2, rows, -1), reversed(self.taps), strict=True):
                head += [Divisor(dst.shape[axis] or 1), Divisor(rhs.shape[axis] or 1)]
                head += [lhs.shape[axis], *taps, *(each.strides[axis] for each in (dst, lhs, rhs))]
        strides = (each.strides[axis] for axis in (rows, -1) for each in regions)
        sizes = self.count, self.height, self.width, self.depth
        return Fields(*head, *sizes, *strides, given, signed, dst_zero)

    def arguments(self, job: Job[Any], plan: Plan, rhs: Value | None = None) -> tuple[Value, ...]:
        """What PRODUCT stands for."""
        config, infos = job.config, operands(job.config)
        called = names(config)
        buffers: list[Value] = [plan.operand(called[o]) if o in infos else None for o in called]
        buffers[RHS] = rhs or buffers[RHS]
        owners = {LHS: LHS, RHS: RHS, LHS_ZERO: LHS, RHS_ZERO: RHS, DST_ZERO: DST}
        signed = sum(1 << o for o, owner in owners.items() if infos[owner].dtype.kind == "i")
        dst_zero = infos[DST_ZERO].region.start if DST_ZERO in infos else 0
        epilogue = epilogue_argument(getattr(config, "epilogue", None), number(config))
        if _is_chained(config):
            buffers += _chain_arguments(config, plan)
        return self.struct(sum(1 << o for o in infos), signed, dst_zero), epilogue, *buffers


def names(config: Any) -> Mapping[int, str]:
    """What the operator calls each operand. It lists them in our order, but for dst."""
    *inputs, dst = config.schema().operands
    return dict(enumerate(name for name in (dst, *inputs) if name not in CHAIN_INPUTS))


def operands(config: Any) -> Mapping[int, TensorInfo]:
    """Those that are given."""
    return {o: info for o, name in names(config).items() if (info := getattr(config, name))}


def is_quantized(config: Any) -> bool:
    return SCALE in names(config)


def number(config: Any) -> DType:
    """The dtype of element.cl."""
    return np.dtype("float32") if is_quantized(config) else operands(config)[LHS].dtype


def number_size(config: Any) -> int:
    return max(4, number(config).itemsize)


def _is_chained(config: Any) -> bool:
    return "links" in config.schema().attributes


def _chain_macros(config: Any) -> Macros:
    return {**link_macros(config), "OWN": config.own, "OTHERS": len(config.like_dst)}


def _chain_arguments(config: Any, plan: Plan) -> list[Value]:
    places, inputs = [0] * 4, list[Value]([None] * 2)
    for at, (name, like_dst) in enumerate(zip(CHAIN_INPUTS, config.like_dst, strict=False)):
        like = config.dst if like_dst else config.bias
        later = getattr(config, name).region.start - like.region.start
        places[2 * at : 2 * at + 2] = like_dst, later
        inputs[at] = plan.operand(name)
    return [link_parameters(config), Fields(*places), *inputs]


@attrs.frozen
class Family:
    """An operator that is made of products.

    Attributes:
        products: Those of a job, in the order in which they are to run.
        slides: Whether lhs has spatial axes.
    """

    products: Callable[[Any], Sequence[Product]]
    slides: bool

    def fits_a_launch(self, count: Callable[[Job[Any], Product], int]) -> Rule:
        """For a kernel that has no loop over its work, given its work-items for a product."""

        @function
        def work_items(job: Job[Any]) -> int:
            return max(count(job, each) for each in self.products(job.config))

        why = "its work must fit in one launch"
        fits = work_items(variant.job) <= MAX_ITEMS
        return Rule("variant.launch-size", fits, why=why, basis="limit")

    def program(
        self, path: Path, more: Callable[[Job[Any]], Macros], *, stores: bool = True
    ) -> Program:
        """Unless it `stores` results, all epilogues share it."""

        def macros(job: Job[Any]) -> Macros:
            config, dtype, infos = job.config, number(job.config), operands(job.config)
            return {
                **element(dtype, bits_only=dtype.kind != "f"),
                **epilogue_macros(getattr(config, "epilogue", None) if stores else None),
                "AXES": infos[LHS].rank - 2 if self.slides else 0,
                "QUANTIZED": is_quantized(config),
                "REQUANTIZED": SCALE in infos,
                "DOT_BLOCK": DOT_BLOCK,
                **(_chain_macros(config) if stores and _is_chained(config) else {"LINKS": 0}),
                **more(job),
            }

        return Program(path, macros)
