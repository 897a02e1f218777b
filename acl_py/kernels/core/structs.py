"""Kernel arguments that are C structs of `idx` words."""

import struct
from collections.abc import Iterable
from typing import Protocol


class Struct(Protocol):
    def words(self, wide: bool) -> Iterable[int]: ...


class Fields:
    """A struct of integers and other structs, that needs no class of its own."""

    def __init__(self, *fields: int | Struct) -> None:
        self._fields = fields

    def words(self, wide: bool) -> list[int]:
        return [
            word
            for field in self._fields
            for word in ([field] if isinstance(field, int) else field.words(wide))
        ]


def to_bytes(words: Iterable[int], wide: bool) -> bytes:
    """As `idx` values. They are unsigned, and a negative stride works by wrapping around."""
    mask, code = (2**64 - 1, "Q") if wide else (2**32 - 1, "I")
    values = [word & mask for word in words]
    return struct.pack(f"<{len(values)}{code}", *values)
