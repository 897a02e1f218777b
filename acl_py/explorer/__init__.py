"""The configuration explorer, for a notebook. It needs the `explorer` extra."""

from __future__ import annotations

from typing import TYPE_CHECKING

from acl_py.validate import Config

if TYPE_CHECKING:
    from acl_py.explorer.app import Explorer
    from acl_py.runtime.device import Device

__all__ = ["explore"]


def explore(start: Config | str = "scatter", *, device: Device | str | None = None) -> Explorer:
    """Edit a configuration, and see each library's verdict change as you type.

    Args:
        start: A configuration, or the name of an operator to open on its example.
        device: Where Run runs. Nothing else needs OpenCL.

    Returns:
        A widget, whose `config` is the configuration that it now shows.
    """
    try:
        from acl_py.explorer.app import Explorer
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"the explorer needs {error.name}: install acl_py with its 'explorer' extra",
            name=error.name,
        ) from error
    return Explorer(start, device)
