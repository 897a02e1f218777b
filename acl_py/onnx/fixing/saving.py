"""Writing a revision as a model's file, with its tensors in it if they fit."""

import hashlib
import os
from pathlib import Path

import onnx
from onnx import ModelProto, TensorProto

from acl_py.onnx.files import is_external
from acl_py.onnx.fixing import protos
from acl_py.onnx.fixing.revision import Revision
from acl_py.onnx.nodes import text
from acl_py.onnx.values import Value

_MOST_INSIDE = 2**31 - 2**24  # protobuf's limit, less room for each tensor's framing
_SMALL = 1024  # bytes. So few stay inside, where ONNX's shape inference can read them


def save(revision: Revision, path: Path) -> Path | None:
    """Into an empty folder. Returns the file of weights beside it, if it needs one.

    That is named by its digest, so it never changes the weights of a model that was there before.
    """
    model: ModelProto = protos.copied(revision.model)
    pairs = [(each, revision.read(each)) for each in protos.within(model, TensorProto)]
    stored = [(t, value) for t, value in pairs if isinstance(value, Value) and is_external(t)]
    fits = model.ByteSize() + sum(value.info.nbytes for _, value in stored) <= _MOST_INSIDE
    apart = [(tensor, value) for tensor, value in stored if not fits and value.info.nbytes > _SMALL]
    for tensor, value in stored:
        if fits or value.info.nbytes <= _SMALL:
            tensor.CopyFrom(onnx.numpy_helper.from_array(value.array(), text(tensor.name)))
    weights = _save_apart(apart, path) if apart else None
    onnx.save(model, path)
    return weights


def _save_apart(tensors: list[tuple[TensorProto, Value]], model: Path) -> Path:
    digest = hashlib.sha256()
    with (unnamed := model.with_name(f"{model.name}.data")).open("wb") as file:
        for tensor, value in tensors:
            data = value.array().astype(value.dtype.newbyteorder("<"), copy=False).tobytes()
            tensor.ClearField("external_data")
            tensor.external_data.add(key="offset", value=str(file.tell()))
            tensor.external_data.add(key="length", value=str(file.write(data)))
            digest.update(data)
    named = unnamed.rename(model.with_name(f"{model.name}.{digest.hexdigest()[:16]}.data"))
    for tensor, _ in tensors:
        tensor.external_data.add(key="location", value=named.name)
    return named


def files_of(model: ModelProto, path: Path) -> set[Path]:
    """A model's own file, and those of its weights."""
    entries = (
        each for tensor in protos.within(model, TensorProto) for each in tensor.external_data
    )
    places = (path.parent / text(each.value) for each in entries if each.key == "location")
    return {path, *(Path(os.path.realpath(each)) for each in places)}
