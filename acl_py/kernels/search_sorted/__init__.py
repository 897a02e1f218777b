"""SearchSorted: where each value belongs in a sorted sequence."""

from collections.abc import Mapping, Sequence

from acl_py.kernels.core.kernel import Kernel
from acl_py.kernels.core.signatures import entry_points
from acl_py.kernels.search_sorted.cases import CASES
from acl_py.kernels.search_sorted.config import SearchSortedConfig
from acl_py.kernels.search_sorted.reference import reference
from acl_py.kernels.search_sorted.variants import VARIANTS


class SearchSortedKernel(Kernel[SearchSortedConfig]):
    """`numpy.searchsorted` along the last axis of `sorted_sequence`.

    A 1-D sequence serves values of any shape. Otherwise each row serves the same row of `values`.
    NaN sorts last, and -0 equals +0. An unsorted sequence gives some position from 0 to its length.

    Attributes of `validate` and `configure`:
        right: Give the position after equal elements, not before them.
        out_dtype: int32 or int64. By default dst's dtype, or int64 if dst is left out.
    """

    validate, configure = entry_points(SearchSortedConfig)
    reference = staticmethod(reference)
    variants = VARIANTS
    cases = CASES

    @staticmethod
    def followed_axes(config: SearchSortedConfig) -> Mapping[str, Sequence[int | None]]:
        return {"sorted_sequence": [*range(config.sorted_sequence.rank - 1), None]}
