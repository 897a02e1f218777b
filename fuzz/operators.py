"""The operators that acl_py ships."""

from acl_py.testing.golden.records import shipped_operators

OPERATORS = shipped_operators()
