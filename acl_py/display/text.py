"""Any value as a short line of text, for a message."""

import reprlib
import sys

_LONGEST = 400  # characters of any one value


class _Repr(reprlib.Repr):
    def __init__(self) -> None:
        super().__init__()
        self.maxlevel, self.maxtuple, self.maxlist = 4, 16, 16
        self.maxstring, self.maxother = 100, _LONGEST

    def repr_int(self, x: int, level: int) -> str:
        if is_printable(x):
            return super().repr_int(x, level)
        return f"<{'a negative' if x < 0 else 'an'} integer of {x.bit_length():,} bits>"


_REPR = _Repr()


def is_printable(number: int) -> bool:
    """Whether Python writes out this many digits, however low its limit is set."""
    return number.bit_length() <= 3 * sys.int_info.str_digits_check_threshold


def brief(value: object) -> str:
    """`repr`, abridged where it is long. It never raises."""
    return shorten(_REPR.repr(value))


def shorten(text: str, limit: int = _LONGEST) -> str:
    return text if len(text) <= limit else f"{text[: limit - 1]}…"
