"""`Case`: one call to check, with all that it takes to repeat it, and `Failure`."""

import json
import traceback
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from acl_py._pickles import GrowsFields
from acl_py.dtypes import DType
from acl_py.kernels.core.cases import Arrays
from acl_py.tensor_info import TensorInfo
from acl_py.testing.bitwise import bits
from acl_py.validate import Config
from acl_py.window import Window

_FORCING = ("wide", "local_size", "twice", "zero_terms")


@attrs.frozen(eq=False, getstate_setstate=False)
class Case(GrowsFields):
    """A configuration, and how to run it.

    Attributes:
        config: Accepted or not, with every size known.
        data: The values of the operands that are read. Without it, nothing is compiled or run.
        variant: The one to force. By default the selector's choice runs, and each capable one.
        wide: Force 64-bit offsets.
        local_size: Force this work-group size.
        twice: Run each forced variant again, from the same plan and with used scratch memory,
            and once more with each input that may be constant as one.
        window: The part of dst to write. By default, all of it.
        parts: Into how many parts to split the window.
        hidden: The (operand, axis) of each size to leave dynamic in a second configuration.
        row: The (axis, index) of a row of dst to compute alone as well.
        zero_terms: Run it again with so many zero terms appended, if the operator has such.
    """

    config: Config
    data: Arrays | None = None
    variant: str | None = attrs.field(default=None, kw_only=True)
    wide: bool = attrs.field(default=False, kw_only=True)
    local_size: int | None = attrs.field(default=None, kw_only=True)
    twice: bool = attrs.field(default=False, kw_only=True)
    window: Window | None = attrs.field(default=None, kw_only=True)
    parts: int = attrs.field(default=1, kw_only=True)
    hidden: tuple[tuple[str, int], ...] = attrs.field(default=(), kw_only=True)
    row: tuple[int, int] | None = attrs.field(default=None, kw_only=True)
    zero_terms: int = attrs.field(default=0, kw_only=True)

    @property
    def dynamic_config(self) -> Config:
        """`config` with the hidden sizes dynamic."""
        infos = self.config.operands
        for name, axis in self.hidden:
            shape = infos[name].shape
            infos[name] = infos[name].replace(shape=(*shape[:axis], None, *shape[axis + 1 :]))
        return self.config.replace(**infos)

    @property
    def bulk(self) -> tuple[int, int, int]:
        """Of two cases that show one fault, the one with less of this is easier to read."""
        nonzero = sum(int(np.count_nonzero(bits(each))) for each in (self.data or {}).values())
        size = sum(each.size for each in (self.data or {}).values())
        return size, len(str(Failure("", "", attrs.evolve(self, data=None)))), nonzero

    def to_dict(self) -> dict[str, Any]:
        """The JSON form: the configuration's, with the hidden sizes null, and three more keys."""
        data = {name: {"shape": list(info.shape)} for name, info in self.config.operands.items()}
        for name, array in (self.data or {}).items():
            data[name]["values"] = _written(array)
        dimensions = None if self.window is None else [list(axis) for axis in self.window]
        row = self.row and list(self.row)
        return self.dynamic_config.to_dict() | {
            "data": data,
            "variant": {"name": self.variant, **{key: getattr(self, key) for key in _FORCING}},
            "window": {"dimensions": dimensions, "parts": self.parts, "row": row},
        }

    @classmethod
    def from_dict(cls, document: Mapping[str, Any]) -> "Case":
        """Read the JSON form. Raises ValueError if it is malformed."""
        config = Config.from_dict(document)
        try:
            data, variant, window = (document[key] for key in ("data", "variant", "window"))
            given = config.operands
            infos = {name: _filled(info, data[name]["shape"]) for name, info in given.items()}
            arrays = {
                name: _read(data[name]["values"], info.dtype).reshape(info.sizes)
                for name, info in infos.items()
                if "values" in data[name]
            }
            return cls(
                config.replace(**infos),
                arrays or None,
                variant=variant["name"],
                **{key: variant[key] for key in _FORCING if key in variant},
                window=None if window["dimensions"] is None else Window(window["dimensions"]),
                parts=window["parts"],
                row=tuple(window["row"]) if window.get("row") else None,
                hidden=tuple(
                    (name, axis)
                    for name, info in given.items()
                    for axis, size in enumerate(info.shape)
                    if size is None
                ),
            )
        except KeyError as error:
            raise ValueError(f"this is not a saved case: it lacks the key {error}") from None
        except (TypeError, OverflowError) as error:
            raise ValueError(f"this is not a saved case: {error}") from None


class Failure(AssertionError):
    """A property did not hold.

    Attributes:
        property: Its name, such as "equals-reference".
        detail: What was seen.
        case: What shows it.
    """

    def __init__(self, property: str, detail: str, case: Case) -> None:
        super().__init__(property, detail, case)
        self.property, self.detail, self.case = property, detail, case

    @classmethod
    def of(cls, error: Exception, stage: str, case: Case) -> "Failure":
        """For an exception that `stage` should not have raised."""
        place = traceback.extract_tb(error.__traceback__)[-1]
        detail = f"{type(error).__name__} in {place.name}, line {place.lineno}: {error}"
        return cls(f"{stage}-raises", detail, case)

    @property
    def signature(self) -> tuple[object, ...]:
        """Equal for two failures that are likely to be one fault."""
        error = self.detail.partition(",")[0] if self.property.endswith("-raises") else ""
        return self.case.config.op, self.property, self.case.variant, error

    def __str__(self) -> str:
        case = self.case
        lines = [f"{self.property}: {self.detail}", f"  {case.config!r}"]
        for field in attrs.fields(Case)[2:]:
            if (value := getattr(case, field.name)) != field.default:
                lines.append(f"  {field.name} = {value!r}")
        for name, array in (case.data or {}).items():
            lines.append(f"  {name} = {np.array2string(array.reshape(-1), threshold=24)}")
        return "\n".join(lines)

    def save(self, path: str | Path) -> None:
        """Write the case as JSON, for `acl-py fuzz --replay`."""
        note = {"note": f"{self.property}: {self.detail}"}
        Path(path).write_text(json.dumps(note | self.case.to_dict()) + "\n", "utf-8")


def _filled(info: TensorInfo, shape: list[int]) -> TensorInfo:
    filled = info.replace(shape=shape)
    if any(want not in (None, size) for want, size in zip(info.shape, filled.sizes, strict=True)):
        raise ValueError(f"data of shape {shape} does not fit {info}")
    return filled


def _written(array: NDArray[Any]) -> list[Any]:
    """Row-major values. JSON has no infinity or NaN, so those are their bits in hexadecimal."""
    flat = array.reshape(-1)
    values: list[Any] = flat.tolist()
    with np.errstate(invalid="ignore"):
        for at in np.flatnonzero(~np.isfinite(flat)):
            values[at] = hex(bits(flat)[at])
    return values


def _read(values: list[Any], dtype: DType) -> NDArray[Any]:
    array = np.array([0 if isinstance(value, str) else value for value in values], dtype)
    for at, value in enumerate(values):
        if isinstance(value, str):
            bits(array)[at] = int(value, 16)
    return array
