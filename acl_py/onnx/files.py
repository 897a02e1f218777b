"""Reading a model's file, and its weights. Only `reader_beside` opens any other file."""

import math
import os
import stat
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import TypeAlias

import numpy as np
import onnx
from google.protobuf.message import DecodeError  # type: ignore[import-untyped, unused-ignore]
from onnx import ModelProto, TensorProto
from onnx.parser import ParseError

from acl_py.onnx.nodes import quoted, text
from acl_py.onnx.types import DTYPES, Names, tensor_type
from acl_py.onnx.values import Opaque, Value

Reader: TypeAlias = Callable[[TensorProto], Value | Opaque]

_LARGEST_FILE = 2**31  # protobuf's limit


class ModelError(ValueError):
    """The model is damaged, or does not fit what was asked of it."""


def load(path: str | os.PathLike[str]) -> ModelProto:
    """The model in a file, without the weights that it keeps in other files.

    As for `onnx.load`, the file's extension says whether it is in one of the text formats.
    """
    file = Path(path)
    registry = onnx.serialization.registry
    form = registry.get_format_from_file_extension(file.suffix.lower()) or "protobuf"
    try:
        found = file.stat()
        if not stat.S_ISREG(found.st_mode):
            raise ModelError("it is not a regular file")
        if not 0 < found.st_size <= _LARGEST_FILE:
            raise ModelError("it is over ONNX's 2 GiB" if found.st_size else "the file is empty")
        content = file.read_bytes()
    except OSError as error:
        raise ModelError(error.strerror) from error
    return parse(content, form)


def parse(content: bytes, form: str = "protobuf") -> ModelProto:
    try:
        with warnings.catch_warnings(action="ignore"):  # that onnxtxt is experimental
            source = content if form == "protobuf" else content.decode("utf-8-sig")
            return onnx.load_model_from_string(source, form)
    except DecodeError as error:
        raise ModelError("it is not an ONNX model, or it is damaged or cut short") from error
    except Exception as error:  # each text parser has its own kinds, and C++ adds more
        reason = quoted(text(error.args[0]) if isinstance(error, ParseError) else str(error))
        raise ModelError(f"it is not an ONNX model in the {form} format: {reason}") from error


def read_tensor(tensor: TensorProto) -> Value | Opaque:
    """A stored tensor. One that is kept in another file has only its type."""
    name, shape = quoted(text(tensor.name)), tuple(tensor.dims)
    if min(shape, default=0) < 0:
        raise ModelError(f"the tensor {name} has a negative size")
    value = Names().value(tensor_type(tensor.data_type, shape), later=False)
    if isinstance(value, Opaque) or is_external(tensor):
        return value
    try:
        return Value.of(onnx.numpy_helper.to_array(tensor))
    except (ValueError, TypeError, OverflowError) as error:
        elements = f"{math.prod(shape):,} {DTYPES[tensor.data_type]} elements"
        raise ModelError(f"the tensor {name} does not hold the {elements} of its shape") from error


def reader_beside(path: Path) -> Reader:
    """One that also reads tensors from the files in a model's folder, and below it.

    A hub's cache links each file to another folder, so that of the model's real file counts too.
    """
    folders = path.parent.resolve(), path.resolve().parent

    def read(tensor: TensorProto) -> Value | Opaque:
        value = read_tensor(tensor)
        if isinstance(value, Opaque) or not is_external(tensor):
            return value
        given = {text(each.key): text(each.value) for each in tensor.external_data}
        location, nbytes = given.get("location", ""), value.info.nbytes
        try:
            file = (path.parent / location).resolve()
            if not any(map(file.is_relative_to, folders)):
                raise ValueError("it is outside the model's folder")
            if not stat.S_ISREG((found := file.stat()).st_mode):
                raise ValueError("it is not a regular file")
            offset, length = int(given.get("offset", 0)), int(given.get("length", nbytes))
            if offset < 0 or length != nbytes:
                raise ValueError(f"its shape needs {nbytes:,} bytes, not {length:,} at {offset:,}")
            if offset + length > found.st_size:
                raise ValueError(f"it is cut short, at {found.st_size:,} bytes")
            row = np.fromfile(file, value.dtype.newbyteorder("<"), value.info.size, offset=offset)
        except (OSError, RuntimeError, ValueError) as error:  # RuntimeError for a loop of links
            what = f"the tensor {quoted(text(tensor.name))} from {quoted(location)}"
            raise ModelError(f"cannot read {what}: {getattr(error, 'strerror', error)}") from None
        return Value.of(row.astype(value.dtype, copy=False).reshape(value.info.sizes))

    return read


def read_inside(tensor: TensorProto) -> Value | Opaque:
    """For a model that is to run, and has no folder."""
    if is_external(tensor):
        name = quoted(text(tensor.name))
        raise ModelError(f"the tensor {name} is in another file: load it with onnx.load(path)")
    return read_tensor(tensor)


def is_external(tensor: TensorProto) -> bool:
    return bool(tensor.data_location == TensorProto.EXTERNAL)
