"""A labelled menu."""

from collections.abc import Callable, Iterable

import ipywidgets as widgets


class Menu(widgets.Dropdown):  # type: ignore[misc]
    """Calls `chosen` only at the user's choice. Its CSS class is `acl-` and its name."""

    def __init__(self, label: str, name: str, chosen: Callable[[], None]) -> None:
        super().__init__(description=label, style={"description_width": "initial"})
        self.add_class("acl-menu").add_class(f"acl-{name}")
        self._showing = False
        self.observe(lambda change: None if self._showing else chosen(), "value")

    def show(self, options: Iterable[str], value: str) -> None:
        """`value` is added to the options if they lack it."""
        self._showing = True
        self.options = tuple(dict.fromkeys([*options, value]))
        self.value = value
        self._showing = False
