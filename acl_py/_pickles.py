"""Opening the pickles of earlier releases."""

from typing import Any

import attrs


class GrowsFields:
    """A base for an attrs class whose older pickles lack some fields, which take their defaults.

    The class needs `getstate_setstate=False`.
    """

    __slots__ = ()

    def __getstate__(self) -> dict[str, Any]:
        return attrs.asdict(self, recurse=False)  # type: ignore[arg-type]

    def __setstate__(self, state: dict[str, Any]) -> None:
        derived = {each.name for each in attrs.fields(type(self)) if not each.init}  # type: ignore[arg-type]
        type(self).__init__(self, **{name: state[name] for name in state.keys() - derived})
        for name in state.keys() & derived:
            object.__setattr__(self, name, state[name])
