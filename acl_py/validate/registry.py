"""Tables of operators by name, which the operators fill as they are imported."""

from collections.abc import Callable, Iterator, MutableMapping
from typing import ClassVar, TypeVar

T = TypeVar("T")


class Registry(MutableMapping[str, T]):
    """`import acl_py` loads no operator, so reading a table first loads them all.

    Attributes:
        load: Imports acl_py's own operators. The package sets it, as they lie above this layer.
        declared: Those that have been imported so far.
    """

    load: ClassVar[Callable[[], None]]

    def __init__(self) -> None:
        self.declared: dict[str, T] = {}

    def __getitem__(self, op: str) -> T:
        Registry.load()
        return self.declared[op]

    def __iter__(self) -> Iterator[str]:
        Registry.load()
        return iter(sorted(self.declared))

    def __len__(self) -> int:
        Registry.load()
        return len(self.declared)

    def __setitem__(self, op: str, value: T) -> None:
        self.declared[op] = value

    def __delitem__(self, op: str) -> None:
        del self.declared[op]
