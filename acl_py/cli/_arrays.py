"""The inputs and outputs of a model. Each fault is a ValueError that names its cause."""

import os
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from acl_py._atomic import replacing
from acl_py.onnx.nodes import quoted
from acl_py.onnx.session import NodeArg
from acl_py.onnx.types import SPELLINGS

Arrays: TypeAlias = dict[str, NDArray[Any]]


def read(arguments: Iterable[str], inputs: Sequence[NodeArg]) -> tuple[Arrays, list[Path]]:
    """The arrays by name, and their files."""
    arrays: Arrays = {}
    paths = []
    for argument in arguments:
        name, equals, file = argument.partition("=")
        is_named = bool(equals) and not Path(argument).exists()
        paths.append(path := Path(file if is_named else argument))
        found = _load(path)
        if is_named and isinstance(found, dict):
            raise ValueError(f"{file!r} names its own arrays: give it without {name}=")
        if not isinstance(found, dict):
            if not is_named:
                name = inputs[0].name if len(inputs) == 1 else path.stem
            found = {name: found}
        for name in found.keys() & arrays.keys():
            raise ValueError(f"the input {quoted(name)} is given twice")
        arrays |= found
    return arrays, paths


def _load(path: Path) -> Arrays | NDArray[Any]:
    try:
        with path.open("rb") as file:
            if file.read(2) not in (b"\x93N", b"PK"):  # NumPy would take it for a pickle
                raise ValueError("it is not an .npy or .npz file")
            file.seek(0)
            found = np.load(file)
            if isinstance(found, np.ndarray):
                return found
            named = dict(found)
            if not all(isinstance(each, np.ndarray) for each in named.values()):
                raise ValueError("it is a zip archive, but not of .npy files")
            return named
    except Exception as error:  # zipfile, zlib and NumPy's header parser each have their own
        reason = getattr(error, "strerror", None) or error
        raise ValueError(f"cannot read {str(path)!r}: {reason}") from None


def random(
    inputs: Sequence[NodeArg], given: Arrays, shapes: Mapping[str, tuple[int, ...]], seed: int
) -> Arrays:
    """The other inputs: floats from 0 up to 1, and otherwise 0 or 1, which any index may be."""
    wanted = [each for each in inputs if each.name not in given]
    for name in shapes.keys() - {each.name for each in wanted}:
        raise ValueError(f"--shape names {quoted(name)}, which is no input, or is in a file")
    known = {name: array.shape for name, array in given.items()} | dict(shapes)
    named = {
        dim: size
        for each in inputs
        for dim, size in zip(each.shape, known.get(each.name, ()), strict=False)
        if isinstance(dim, str)
    }
    generator, arrays = np.random.RandomState([seed % 2**32, seed >> 32]), {}  # its stream is fixed
    for name, spelling, dims in wanted:
        shape: Any = known.get(name, [named.get(d) if isinstance(d, str) else d for d in dims])
        if None in shape or spelling not in SPELLINGS:
            raise ValueError(
                f"give the input {quoted(name)}, a {spelling}{dims}, a file or --shape"
            )
        fractions, dtype = generator.random_sample(shape), np.dtype(SPELLINGS[spelling])
        arrays[name] = np.asarray(fractions if dtype.kind == "f" else fractions >= 0.5, dtype)
    return arrays


def require_writable(
    path: Path, inputs: Iterable[Path], flag: str = "--out", suffix: str = ".npz"
) -> None:
    if path.suffix != suffix:
        raise ValueError(f"{flag} must end in {suffix}, got {str(path)!r}")
    target = Path(os.path.realpath(path))  # as it is written, which may be through "missing/.."
    if not os.path.isdir(target.parent):
        raise ValueError(f"cannot write {str(path)!r}: there is no such folder")
    if os.path.exists(target) and any(map(target.samefile, filter(os.path.exists, inputs))):
        raise ValueError(f"{flag} would replace the input {str(path)!r}")


def write(path: Path, arrays: Arrays) -> None:
    """All or nothing. `np.savez` cannot take every name."""
    try:
        with replacing(path) as draft, zipfile.ZipFile(draft, "w") as archive:
            for name, array in arrays.items():
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    np.save(member, array)
    except OSError as error:
        raise ValueError(f"cannot write {str(path)!r}: {error.strerror}") from None
