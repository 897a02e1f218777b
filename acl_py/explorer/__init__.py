"""The configuration explorer, for a notebook. It needs the `explorer` extra."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING

from acl_py.validate import Config

if TYPE_CHECKING:
    import onnx

    from acl_py.explorer.app import Explorer
    from acl_py.explorer.model.app import ModelExplorer
    from acl_py.runtime.device import Device

__all__ = ["explore", "explore_model"]


def explore(start: Config | str = "scatter", *, device: Device | str | None = None) -> Explorer:
    """Edit a configuration, and see each library's verdict change as you type.

    In JupyterLab the edits are saved beside the notebook, and are back when the cell is run again.

    Args:
        start: A configuration, or the name of an operator to open on its example.
        device: Where Run runs. Nothing else needs OpenCL.

    Returns:
        A widget, whose `config` is the configuration that it now shows.
    """
    with _needing_the_extra():
        from acl_py.explorer.app import Explorer
        from acl_py.explorer.autosave import running_cell
    return Explorer(start, device, running_cell())


def explore_model(
    model: onnx.ModelProto | str | os.PathLike[str],
    *,
    profile: str | None = None,
    shapes: Mapping[str, Iterable[int]] | None = None,
    device: Device | str | None = None,
) -> ModelExplorer:
    """Draw a model with each node's verdict. A click puts a node's kernel call in the explorer.

    It also needs the `onnx` extra. `device` is as for `explore`, and the rest as for `onnx.check`.

    Returns:
        A widget, whose `report` is what `onnx.check` gives.
    """
    with _needing_the_extra():
        from acl_py.explorer.model.app import ModelExplorer
    return ModelExplorer(model, profile, shapes or {}, device)


@contextlib.contextmanager
def _needing_the_extra() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"the explorer needs {error.name}: install acl_py with its 'explorer' extra",
            name=error.name,
        ) from error


def load_ipython_extension(shell: object) -> None:
    """In a new kernel, bring back the explorers that its notebook was saved with."""
    from acl_py.explorer.app import revive
    from acl_py.explorer.autosave import saved_outputs

    for model_id, recipe in dict(saved_outputs()).items():
        if "model" in recipe:
            from acl_py.explorer.model import app

            app.revive(model_id, recipe)
        else:
            revive(model_id, recipe)
