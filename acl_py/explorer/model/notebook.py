"""The notebook that `acl-py explore MODEL.onnx` opens."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from acl_py.explorer import autosave


def recipe(
    path: Path | None, profile: str | None, shapes: Mapping[str, Sequence[int]], device: str | None
) -> dict[str, Any]:
    """What a saved output needs to make its explorer again, if the model has a file."""
    sizes = {name: list(map(int, shape)) for name, shape in shapes.items()}
    return {"model": path and str(path), "profile": profile, "shapes": sizes, "device": device}


def notebook(
    path: Path, profile: str | None, shapes: Mapping[str, Sequence[int]]
) -> dict[str, Any]:
    """One cell, saved as if it had been run, so that it opens live."""
    call = f"explore_model({str(path)!r}, profile={profile!r}, shapes={dict(shapes)!r})"
    data = {
        autosave.WIDGET: {"model_id": "acl-py-model", "version_major": 2, "version_minor": 0},
        autosave.MIME: recipe(path, profile, shapes, None),
        "text/plain": "Run this cell to open the model.",
    }
    cell: dict[str, Any] = {
        "cell_type": "code",
        "id": "model",
        "execution_count": None,
        "metadata": {},
        "source": f"from acl_py.explorer import explore_model\n\n{call}",
        "outputs": [{"output_type": "display_data", "data": data, "metadata": {}}],
    }
    metadata = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    return {"cells": [cell], "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
