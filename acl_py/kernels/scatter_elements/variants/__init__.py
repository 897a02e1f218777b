"""ScatterElements' variants: those that keep to lines along the axis, and all of Scatter's."""

from acl_py.kernels.scatter.variants import VARIANTS as SCATTER_VARIANTS
from acl_py.kernels.scatter_elements.variants.as_scatter import through_scatter
from acl_py.kernels.scatter_elements.variants.few import FEW
from acl_py.kernels.scatter_elements.variants.lines import LINES
from acl_py.kernels.scatter_elements.variants.tiles import TILES

VARIANTS = (FEW, TILES, LINES, *map(through_scatter, SCATTER_VARIANTS))
