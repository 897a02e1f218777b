"""On a GPU, a product takes on the elementwise steps after it. A launch costs more than they do."""

from collections.abc import Collection, Sequence
from typing import Any

import attrs

from acl_py.graph.chain import ChainKernel, chained, link_of, runs_on
from acl_py.graph.steps import Step, Storage, View, users
from acl_py.kernels import Kernel, entry_points
from acl_py.kernels.common.addressing import broadcast_to
from acl_py.kernels.common.product.geometry import CHAIN_INPUTS
from acl_py.kernels.convolution import ConvolutionKernel
from acl_py.kernels.convolution.config import ConvolutionConfig
from acl_py.kernels.matmul import MatMulKernel
from acl_py.kernels.matmul.config import MatMulConfig
from acl_py.tensor_info import TensorInfo
from acl_py.validate import DeviceInfo, OptionalInput, Output


@attrs.frozen(slots=False, kw_only=True)
class _Chain:
    """As a ChainConfig, whose input number `own` is the product's result.

    Attributes:
        like_dst: For each other input, whether it has the strides of dst, or else of the bias.
    """

    links: tuple[int, ...]
    numbers: tuple[float, ...]
    own: int
    like_dst: tuple[int, ...]


@attrs.frozen
class ChainedMatMulConfig(MatMulConfig, _Chain):
    op, _is_listed = "chained_matmul", False

    first: OptionalInput = None
    second: OptionalInput = None
    dst: Output = None


@attrs.frozen
class ChainedConvolutionConfig(ConvolutionConfig, _Chain):
    op, _is_listed = "chained_convolution", False

    first: OptionalInput = None
    second: OptionalInput = None
    dst: Output = None


class ChainedMatMulKernel(Kernel[ChainedMatMulConfig]):
    validate, configure = entry_points(ChainedMatMulConfig)
    variants = MatMulKernel.variants


class ChainedConvolutionKernel(Kernel[ChainedConvolutionConfig]):
    validate, configure = entry_points(ChainedConvolutionConfig)
    variants = ConvolutionKernel.variants


_CHAINED: dict[object, type[Kernel[Any]]] = {
    MatMulKernel: ChainedMatMulKernel,
    ConvolutionKernel: ChainedConvolutionKernel,
}


def with_chained_products(
    steps: Sequence[Step], outside: Collection[Storage], device: DeviceInfo
) -> list[Step]:
    """A chain moves up to the product only if it reads nothing that is written in between."""
    uses, fused, moved = users(steps), list[Step](), dict[View, View]()
    products: dict[Storage, int] = {}  # where each result that one step alone reads is made
    for given in steps:
        fused.append(step := given.moved(moved))
        result = step.outputs[0]
        at = max((products.get(view.storage, -1) for view in step.inputs), default=-1)
        if step.kind in _CHAINED and step.config.epilogue is None:
            if result.storage not in outside and len(dict(uses[result.storage])) == 2:
                products[result.storage] = len(fused) - 1
        elif at >= 0 and (chain := _as_chain(step, device)):
            is_one_view = all(view == result for _, view in uses[result.storage])
            relaid = _laid_as_input(chain) if is_one_view and result.storage not in outside else {}
            is_safe = at == len(fused) - 2 or len(chain.inputs) == 1
            if is_safe and (both := _joined(fused[at], chain.moved(relaid))):
                fused[at], moved = both, moved | relaid
                fused.pop()
    return fused


def _as_chain(step: Step, device: DeviceInfo) -> Step | None:
    chain = chained([step]) if link_of(step) else step
    return chain if chain and chain.kind is ChainKernel and runs_on(chain.config, device) else None


def _laid_as_input(chain: Step) -> dict[View, View]:
    """Attention scales a product's result after transposing it. That can stay transposed."""
    (src, *others), (dst,) = chain.inputs, chain.outputs
    is_whole = src.info.size == src.storage.info.size == dst.storage.info.size
    if others or not is_whole or src.info.shape != dst.info.shape:
        return {}
    return {dst: View(dst.storage, src.info)}


def _joined(product: Step, chain: Step) -> Step | None:
    """The chain's result and each of its inputs must lie as the product's result or its bias."""
    (written,), (dst,) = product.outputs, chain.outputs

    def strides(view: View) -> tuple[int, ...]:
        return broadcast_to(view.info.region, dst.info.sizes).strides

    read, *again = (view for view in chain.inputs if view.storage is written.storage)
    is_whole = written.info.size == read.info.size == dst.info.size == written.storage.info.size
    if again or not is_whole or strides(read) != strides(dst) or read.info.region.meets_itself():
        return None
    start, shape, steps, _ = written.info.region
    if start != read.info.region.start:
        return None
    info = TensorInfo(shape, dst.info.dtype, strides=steps, offset=dst.info.region.start)
    bias = product.views.get("bias") if product.kind is MatMulKernel and read == written else None
    others, like_dst = [view for view in chain.inputs if view != read], list[int]()
    for view in others:
        like_dst.append(int(strides(view) == strides(dst)))
        if not (like_dst[-1] or (bias and strides(view) == strides(bias))):
            return None
    views = {**product.views, **dict(zip(CHAIN_INPUTS, others, strict=False))}
    how = {**product.config.attributes, **chain.config.attributes}
    return Step.of(
        _CHAINED[product.kind],
        views | {"dst": View(dst.storage, info)},
        how | {"own": chain.inputs.index(read), "like_dst": like_dst},
        product.origins + chain.origins,
    )
