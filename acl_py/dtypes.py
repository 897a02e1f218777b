"""The twelve element types, and every spelling of them."""

from typing import Any, TypeAlias

import numpy as np

from acl_py.display.text import brief

DType: TypeAlias = np.dtype[Any]

BOOL: DType = np.dtype(bool)
SIGNED: tuple[DType, ...] = tuple(np.dtype(f"int{bits}") for bits in (8, 16, 32, 64))
UNSIGNED: tuple[DType, ...] = tuple(np.dtype(f"uint{bits}") for bits in (8, 16, 32, 64))
FLOATS: tuple[DType, ...] = tuple(np.dtype(f"float{bits}") for bits in (16, 32, 64))
INTEGERS = SIGNED + UNSIGNED
NUMBERS = INTEGERS + FLOATS
ALL = (BOOL, *NUMBERS)
NAMES = {dtype: dtype.name for dtype in ALL}  # NumPy works each out anew, which is slow

_ABBREVIATIONS = {
    f"{letter}{8 * dtype.itemsize}": dtype
    for letter, family in (("S", SIGNED), ("U", UNSIGNED), ("F", FLOATS))
    for dtype in family
}
_BY_NAME = {name: dtype for dtype, name in NAMES.items()}
_BY_KIND = {(dtype.kind, dtype.itemsize): dtype for dtype in ALL}
_AMBIGUOUS = {"i8": ("int64", "int8"), "u8": ("uint64", "uint8")}


def as_dtype(spelling: object) -> DType:
    """Return the native-byte-order dtype that `spelling` names, or raise."""
    if isinstance(spelling, np.dtype) and (spelling.kind, spelling.itemsize) in _BY_KIND:
        return _BY_KIND[spelling.kind, spelling.itemsize]
    if isinstance(spelling, str):
        known = _ABBREVIATIONS.get(spelling, _BY_NAME.get(spelling.lower()))
        if known is not None:
            return known
        if spelling in _AMBIGUOUS:
            numpy, openvino = _AMBIGUOUS[spelling]
            raise ValueError(
                f"dtype {spelling!r} is ambiguous: it means {numpy} to NumPy and {openvino} to "
                "OpenVINO; write the full name"
            )
    dtype = _numpy_reading(spelling)
    if dtype is None or (dtype.kind, dtype.itemsize) not in _BY_KIND:
        error = TypeError if dtype is None and not isinstance(spelling, str) else ValueError
        raise error(f"unsupported dtype {brief(spelling)}: use one of {', '.join(_BY_NAME)}")
    return _BY_KIND[dtype.kind, dtype.itemsize]


def _numpy_reading(spelling: Any) -> DType | None:
    if spelling is None:  # NumPy would read it as float64
        return None
    if type(spelling).__module__ == "torch":  # PyTorch's dtypes have NumPy's names
        return _BY_NAME.get(str(spelling).removeprefix("torch."))
    for attempt in (spelling, spelling.lower() if _is_word(spelling) else spelling):
        try:
            dtype: DType = np.dtype(attempt)
        except (TypeError, ValueError, SyntaxError, RuntimeError, DeprecationWarning):
            continue
        return dtype
    return None


def _is_word(spelling: object) -> bool:
    """Whether this is a full name such as "Double", whose letter case carries no meaning."""
    return isinstance(spelling, str) and len(spelling) > 2 and spelling.isalpha()
