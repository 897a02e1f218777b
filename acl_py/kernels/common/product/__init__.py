"""What matrix products and convolutions share. Each variant adds in the same order."""

from collections.abc import Callable, Sequence
from typing import Any

from acl_py.kernels.common.product.general import general
from acl_py.kernels.common.product.geometry import Family, Product
from acl_py.kernels.common.product.lines import lines
from acl_py.kernels.common.product.panels import panels
from acl_py.kernels.common.product.quads import depthwise, quad_tiles
from acl_py.kernels.common.product.tiles import SHAPES, tiles
from acl_py.kernels.core.variant import Variant


def variants(
    products: Callable[[Any], Sequence[Product]], *, slides: bool, quads: bool = False
) -> tuple[Variant, ...]:
    """Those of an operator, with the arguments of `Family`, and perhaps those of quads.py."""
    family = Family(products, slides)
    in_quads = (quad_tiles(family), depthwise(family))[: (1 + slides) * quads]
    for_cpus = (panels(family), lines(family)) if slides else (panels(family),)
    return (*in_quads, *(tiles(family, name) for name in SHAPES), *for_cpus, general(family))
