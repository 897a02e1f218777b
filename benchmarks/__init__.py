"""Times acl_py beside its peers, and checks every result. See `python -m benchmarks --help`."""
