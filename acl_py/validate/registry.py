"""Tables by name, which modules fill as they are imported, and the loading of plug-ins."""

import functools
import importlib
import threading
from collections.abc import Callable, Iterator, MutableMapping
from typing import TYPE_CHECKING, Any, TypeVar

from acl_py._exports import HOMES

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

    from acl_py.validate.config import Config

T = TypeVar("T")

PLUGINS = "acl_py.plugins"  # the group of entry points, and the logger

_TABLES: "list[Registry[Any]]" = []
_loading = threading.RLock()
_plugins_tried = False


class Registry(MutableMapping[str, T]):
    """`import acl_py` loads no operator and no plug-in. Listing a table or missing a name does.

    Args:
        what: The kind of name, for messages.
        vet: Raises if an entry from a plug-in would break those who list the table.

    Attributes:
        declared: Those that have been imported so far.
    """

    def __init__(self, what: str, vet: Callable[[T], object] = id) -> None:
        self.what, self.vet = what, vet
        self.declared: dict[str, T] = {}
        self.modules: dict[str, str] = {}
        _TABLES.append(self)

    def declare(self, name: str, value: T, module: str) -> None:
        """The same module again is a notebook cell, or a module that was run twice."""
        if name in self.declared and (earlier := self.modules[name]) != module:
            raise ValueError(f"the {self.what} {name!r} is taken by {earlier}")
        self.declared[name], self.modules[name] = value, module

    def __getitem__(self, name: str) -> T:
        if name not in self.declared:
            load_plugins()
        return self.declared[name]

    def __iter__(self) -> Iterator[str]:
        load_plugins()
        return iter(list(self.declared))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __setitem__(self, name: str, value: T) -> None:
        self.declared[name], self.modules[name] = value, value.__module__

    def __delitem__(self, name: str) -> None:
        del self.declared[name]


class OperatorRegistry(Registry[T]):
    """A table that our own operators are in too."""

    def __getitem__(self, name: str) -> T:
        load_operators()
        return super().__getitem__(name)

    def __iter__(self) -> Iterator[str]:
        load_operators()
        return iter(sorted(super().__iter__()))


@functools.cache
def load_operators() -> None:
    for home in HOMES.values():
        if home.startswith("acl_py.kernels."):
            importlib.import_module(home)


def load_plugins() -> None:
    """Import each installed plug-in, once, after our operators and in the order of their names."""
    global _plugins_tried
    with _loading:
        if _plugins_tried:
            return
        _plugins_tried = True
        from importlib.metadata import entry_points

        for entry in sorted(entry_points(group=PLUGINS), key=lambda each: (each.name, each.value)):
            load_operators()
            _load_plugin(entry)


def _load_plugin(entry: "EntryPoint") -> None:
    before = {id(table): (dict(table.declared), dict(table.modules)) for table in _TABLES}

    def changes() -> Iterator[tuple[Registry[Any], str, Any, str | None]]:
        """Each with what the name stood for before, and the module that had declared that."""
        for table in _TABLES:
            values, modules = before.get(id(table), ({}, {}))
            for name, value in list(table.declared.items()):
                if values.get(name) is not value:
                    yield table, name, values.get(name), modules.get(name)

    try:
        entry.load()
        for table, name, earlier, module in changes():
            if earlier is not None:
                raise ValueError(f"the {table.what} {name!r} is taken by {module}")
            table.vet(table.declared[name])
    except (Exception, SystemExit) as error:
        package = entry.value.replace(":", ".").split(".")[0]
        for table, name, earlier, module in changes():
            if earlier is not None and module is not None:
                table.declared[name], table.modules[name] = earlier, module
            elif table.modules[name].split(".")[0] == package:  # not of a plug-in that it imported
                del table[name]
        _report(entry, error)


def _report(entry: "EntryPoint", error: BaseException) -> None:
    import logging  # a warning could be turned into an error, and stop the rest

    source = f" of {entry.dist.name} {entry.dist.version}" if entry.dist else ""
    cause = " ".join(f"{type(error).__name__}: {error}".split())
    logging.getLogger(PLUGINS).warning(
        "acl_py ignores the plug-in %r%s: %s", entry.name, source, cause
    )


def _vet_config(kind: "type[Config]") -> None:
    if kind.op != kind.op.strip().lower().replace("-", "_"):
        raise ValueError(f"an operator's name is a word in lower case, got {kind.op!r}")
    for profile in (None, *kind.profiles):
        kind.schema().rules(profile, device=True)


CONFIG_TYPES: "Registry[type[Config]]" = OperatorRegistry("operator name", _vet_config)
