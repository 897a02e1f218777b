"""`python -m acl_py`."""

from acl_py.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
