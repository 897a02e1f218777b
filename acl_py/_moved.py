"""Where released modules have gone. Pickles name them, as do programs that import from them."""

import importlib
import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

# For each, the modules that now hold its names.
_MOVED: dict[str, tuple[str, ...]] = {
    **{
        f"kernels.{name}": (f"kernels.core.{name}",)
        for name in ("cases", "explanation", "job", "kernel", "plan", "signatures", "variant")
    },
    **{
        f"functions.{name}": ("functions",)
        for name in (
            *("calculating", "comparing", "copying", "gathering", "lookups", "ranking"),
            *("scattering", "scattering_elements", "searching", "shuffling"),
        )
    },
    "kernels.addressing": ("kernels.common.addressing",),
    **{
        f"kernels.{old}{module}": (f"kernels.{new}{module}",)
        for old, new in (("lookup", "lookup_table"), ("shuffle", "shuffle_channels"))
        for module in ("", ".cases", ".config", ".reference", ".variants")
    },
    "kernels.ranking": ("kernels.arg_min_max", "kernels.top_k"),
    "kernels.ranking.config": ("kernels.arg_min_max.config", "kernels.top_k.config"),
    **{
        f"kernels.gather{module}": (f"kernels.gather_nd{module}",)
        for module in ("", ".config", ".reference")
    },
}


def forward(module: str) -> Callable[[str], Any]:
    """The `__getattr__` of a module whose names have moved."""

    def find(name: str) -> Any:
        if not name.startswith("__"):
            for home in _MOVED[module.removeprefix("acl_py.")]:
                if hasattr(found := importlib.import_module(f"acl_py.{home}"), name):
                    return getattr(found, name)
        raise AttributeError(f"module {module!r} has no attribute {name!r}")

    return find


class _Importer:
    """Comes first, because an upgrade can leave a package's folder behind, holding only a cache."""

    def find_spec(self, name: str, path: Sequence[str] | None, *_: object) -> ModuleSpec | None:
        if not name.startswith("acl_py.") or name.removeprefix("acl_py.") not in _MOVED:
            return None
        if (present := PathFinder.find_spec(name, path)) and present.origin:
            return present
        return ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__getattr__"] = forward(module.__name__)


def install() -> None:
    sys.meta_path.insert(0, _Importer())
