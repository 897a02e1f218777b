"""SearchSorted's operands and attributes."""

import attrs

from acl_py.kernels.search_sorted.rules import INFERRED_DST, PROFILES, RULES
from acl_py.tensor_info import TensorInfo
from acl_py.validate import Config, DTypeName, OptionalInfo


@attrs.frozen
class SearchSortedConfig(Config):
    """One call of `SearchSortedKernel`."""

    op = "search_sorted"
    rules = RULES
    profiles = PROFILES
    inferred_dst = INFERRED_DST

    sorted_sequence: TensorInfo
    values: TensorInfo
    dst: OptionalInfo = None
    right: bool = attrs.field(default=False, kw_only=True)
    out_dtype: DTypeName | None = attrs.field(default=None, kw_only=True)
