"""`Tuner`: measures, stores and advises the selector."""

from __future__ import annotations

import os
import warnings
from pathlib import Path
from typing import TYPE_CHECKING

from acl_py.display.text import brief
from acl_py.kernels.core import selector
from acl_py.kernels.core.kernel import KERNELS
from acl_py.kernels.core.variant import find_variant
from acl_py.tuning import store
from acl_py.tuning.timing import Timing, time_all
from acl_py.validate import Config, DeviceInfo

if TYPE_CHECKING:
    from acl_py.runtime.device import Device

_NOISE = 1.03  # what a rival must beat the selector's own choice by


class Tuner:
    """The winners in one tuning file. Nothing uses them until `enable` is called.

    A file that is damaged, or from a newer release, is ignored with a `TuningWarning`.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._path = Path(path).absolute()
        self._winners = store.load(self._path)

    def tune(self, config: Config, *, device: Device | str | None = None) -> tuple[Timing, ...]:
        """Time each way to run `config`, on made-up tensors, and store the winner in the file.

        Returns the timings, with the winner first.
        """
        kernel = KERNELS[config.op].from_config(config, device=device)
        if kernel.config.dynamic:
            raise ValueError("a configuration with a dynamic size cannot be timed: give every size")
        usual, *rivals = time_all(kernel)
        timings = sorted([usual, *rivals], key=lambda t: t.seconds * (1 if t is usual else _NOISE))
        key = _key(kernel.config, kernel.device.info)
        store.save(self._path, key, timings[0])
        self._winners[key] = timings[0]
        return tuple(timings)

    def enable(self) -> None:
        """Have kernels configured from now on use these winners, in place of any other Tuner's."""
        selector.advisor = self._advise

    def disable(self) -> None:
        """Go back to the selector's own estimates."""
        if selector.advisor == self._advise:
            selector.advisor = None

    def _advise(self, config: Config, device: DeviceInfo) -> tuple[str, int | None] | None:
        key = _key(config, device)
        winner = self._winners.get(key)
        if winner is None:
            drivers = {each.driver for each in self._winners if each.device == device.name}
            if drivers and device.driver not in drivers:
                self._stale(
                    f"{device.name} was tuned with {brief(min(drivers))}, not {device.driver!r}"
                )
            return None
        variant = find_variant(KERNELS[config.op].variants, winner.variant)
        if variant is None or (winner.local_size or 0) > device.max_group:
            self._stale(f"{config.op} cannot run as {brief(winner)}")
            return None
        return variant.name, winner.local_size

    def _stale(self, reason: str) -> None:
        message = f"ignoring stale winners in {self._path}: {reason}; tune again"
        warnings.warn(message, store.TuningWarning, stacklevel=2)


def _key(config: Config, device: DeviceInfo) -> store.Key:
    # A profile changes no result. Leaving defaults out keeps a key when an attribute is added.
    document, domains = config.replace(profile=None).to_dict(), config.schema().attributes
    attributes = {n: v for n, v in document["attrs"].items() if v != domains[n].default}
    essence = {"op": config.op, "tensors": document["tensors"], "attrs": attributes}
    return store.Key(device.name, device.driver, store.key_text(essence))
