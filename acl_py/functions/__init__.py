"""One-call functions: each validates, configures (cached) and runs a kernel."""

from acl_py.functions.gathering import gather_nd, take
from acl_py.functions.lookups import lookup_table
from acl_py.functions.scattering import scatter
from acl_py.functions.searching import search_sorted
from acl_py.functions.shuffling import shuffle_channels

__all__ = ["gather_nd", "lookup_table", "scatter", "search_sorted", "shuffle_channels", "take"]
