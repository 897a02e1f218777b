"""The public names, which load on first use: the import is quick, and validation needs no driver.

`__init__.pyi` is the one list of them.
"""

import builtins
import importlib
import re
from pathlib import Path
from typing import Any

_STUB = Path(__file__).with_name("__init__.pyi").read_text("utf-8")
_IMPORTS = re.findall(r"^from (\S+) import \W*(\w+) as", _STUB, re.M)
HOMES = {name: home for home, name in _IMPORTS}
# A program that says `from acl_py import *` keeps Python's own `sum`, `max` and their kin.
STARRED = sorted(HOMES.keys() - vars(builtins))


def load(module: str, name: str) -> Any:
    """What `module`, which is acl_py or one of its packages, exports as `name`."""
    if not HOMES.get(name, "").startswith(f"{module}."):
        raise AttributeError(f"module {module!r} has no attribute {name!r}")
    value = getattr(importlib.import_module(HOMES[name]), name)
    setattr(importlib.import_module(module), name, value)
    return value
