"""Between ONNX's types and our values."""

from collections.abc import Iterable

import onnx
from onnx import TensorProto, TypeProto

from acl_py.dtypes import ALL, NAMES
from acl_py.onnx import rules
from acl_py.onnx.nodes import text
from acl_py.onnx.values import Dim, Dims, Opaque, Symbol, Value, plain

DTYPES = {int(onnx.helper.np_dtype_to_tensor_dtype(dtype)): dtype for dtype in ALL}
CODES = {dtype.name: code for code, dtype in DTYPES.items()}
_ONNX_NAMES = {code: name.lower() for name, code in TensorProto.DataType.items()}
SPELLINGS = {f"tensor({_ONNX_NAMES[code]})": dtype.name for code, dtype in DTYPES.items()}


def dtype_name(code: int) -> str:
    return NAMES[DTYPES[code]] if code in DTYPES else _ONNX_NAMES.get(code, f"number {code}")


def kind_of(described: TypeProto) -> str | None:
    """The dtype's name for a tensor, "sequence" or the like for others, and None if unknown."""
    if (which := described.WhichOneof("value")) != "tensor_type":
        return str(which).removesuffix("_type") if which else None
    return dtype_name(code) if (code := described.tensor_type.elem_type) else None


def tensor_type(code: int, shape: Iterable[int | str | None]) -> TypeProto:
    described = TypeProto()
    described.tensor_type.elem_type = code
    described.tensor_type.shape.SetInParent()
    for size in shape:
        dim = described.tensor_type.shape.dim.add()
        if isinstance(size, int):
            dim.dim_value = size
        elif size is not None:
            dim.dim_param = size
    return described


class Names:
    """What the named sizes of one model stand for."""

    def __init__(self) -> None:
        self._dims: dict[str, Dim] = {}

    def bind(self, described: TypeProto, shape: tuple[int, ...]) -> tuple[str, Dim, int] | None:
        """Give a type's named sizes these values everywhere. Returns a name that had another."""
        for dim, size in zip(described.tensor_type.shape.dim, shape, strict=False):
            if _is_named(dim) and (had := self._dims.setdefault(dim.dim_param, size)) != size:
                return text(dim.dim_param), had, size
        return None

    def dims(self, described: TypeProto) -> Dims | None:
        """The sizes, or None if the rank is not known. Some exporters write -1 for "dynamic"."""
        if not described.tensor_type.HasField("shape"):
            return None
        return tuple(
            dim.dim_value
            if dim.HasField("dim_value") and dim.dim_value >= 0
            else self._dims.setdefault(dim.dim_param, Symbol())
            if _is_named(dim)
            else Symbol()
            for dim in described.tensor_type.shape.dim
        )

    def value(self, described: TypeProto, *, later: bool) -> Value | Opaque:
        dtype, dims = DTYPES.get(described.tensor_type.elem_type), self.dims(described)
        if dtype is None or dims is None:
            return Opaque(described, later)
        scope = {"rank": len(dims), "shape": plain(dims), "itemsize": dtype.itemsize}
        fits = all(rule.condition.evaluate(scope) for rule in (rules.RANK, rules.SIZE))
        return Value.fresh(dims, dtype) if fits else Opaque(described, later)

    def type(self, value: Value | Opaque) -> TypeProto:
        if isinstance(value, Opaque):
            return value.type
        return tensor_type(CODES[value.dtype.name], map(self._spelled, value.dims))

    def _spelled(self, dim: Dim) -> int | str:
        if isinstance(dim, int):
            return dim
        self._dims[name := f"acl_py#{dim.serial}"] = dim
        return name


def _is_named(dim: onnx.TensorShapeProto.Dimension) -> bool:
    return dim.dim_param not in ("", "?", "None")  # these two are written for unrelated sizes
