"""One-call functions: each validates, configures (cached) and runs a kernel."""

from acl_py.functions.calculating import (
    add,
    divide,
    floor_divide,
    fmod,
    logical_and,
    logical_not,
    logical_or,
    multiply,
    remainder,
    subtract,
    where,
)
from acl_py.functions.comparing import equal, greater, greater_equal, less, less_equal, not_equal
from acl_py.functions.copying import astype, broadcast_to, concatenate, copy, full, tile, transpose
from acl_py.functions.gathering import gather_nd, take
from acl_py.functions.lookups import lookup_table
from acl_py.functions.ranking import argmax, argmin, top_k
from acl_py.functions.scattering import scatter
from acl_py.functions.scattering_elements import put_along_axis, scatter_elements
from acl_py.functions.searching import search_sorted
from acl_py.functions.shuffling import shuffle_channels

__all__ = [
    "add",
    "argmax",
    "argmin",
    "astype",
    "broadcast_to",
    "concatenate",
    "copy",
    "divide",
    "equal",
    "floor_divide",
    "fmod",
    "full",
    "gather_nd",
    "greater",
    "greater_equal",
    "less",
    "less_equal",
    "logical_and",
    "logical_not",
    "logical_or",
    "lookup_table",
    "multiply",
    "not_equal",
    "put_along_axis",
    "remainder",
    "scatter",
    "scatter_elements",
    "search_sorted",
    "shuffle_channels",
    "subtract",
    "take",
    "tile",
    "top_k",
    "transpose",
    "where",
]
