"""What matrix products and convolutions share. Each variant adds in the same order."""

from collections.abc import Callable, Sequence
from typing import Any

from acl_py.kernels.common.product.columns import columns
from acl_py.kernels.common.product.depthwise import depthwise
from acl_py.kernels.common.product.general import general
from acl_py.kernels.common.product.geometry import Family, Product
from acl_py.kernels.common.product.large_tiles import large_tiles
from acl_py.kernels.common.product.lines import lines
from acl_py.kernels.common.product.panels import panels
from acl_py.kernels.common.product.tiles import SHAPES, tiles
from acl_py.kernels.core.variant import Variant


def variants(
    products: Callable[[Any], Sequence[Product]],
    *,
    slides: bool,
    has_depthwise: bool = False,
    has_large_tiles: bool = False,
) -> tuple[Variant, ...]:
    """Those of an operator, with the arguments of `Family`."""
    family = Family(products, slides)
    special = [depthwise(family)] * has_depthwise if slides else [columns(family)]
    special += [large_tiles(family)] * has_large_tiles
    for_gpus = (*special, *(tiles(family, *each) for each in SHAPES.items()))
    for_cpus = (panels(family), lines(family)) if slides else (panels(family),)
    return (*for_gpus, *for_cpus, general(family))
