"""`Replay`: a call on Tensors, repeated on others like them with no planning and no checks."""

import functools
import struct
from collections.abc import Sequence
from typing import Any

import numpy as np

from acl_py.functions._support.cache import PLAIN, identity
from acl_py.functions._support.call import Call
from acl_py.functions._support.views import KEPT
from acl_py.runtime.commands import Buffer
from acl_py.runtime.device import Device
from acl_py.runtime.recording import Recording
from acl_py.runtime.tensor import Tensor


def describe(values: Sequence[Any], out: Any) -> list[object] | None:
    """All that a function or a kernel can learn from these arguments without reading a Tensor.

    It is None unless they are Tensors and plain values.
    """
    facts: list[object] = []
    places: dict[int, int] = {}
    has_out = type(out) is Tensor
    for value in values:
        if (kind := type(value)) is Tensor:
            overlaps = has_out and value is not out and value._shares_memory(out)
            place = places.setdefault(value._serial, len(places))
            facts += value._likeness or _likeness(value), place, overlaps
        elif kind is float:
            facts += kind, struct.pack("d", value)
        elif kind in PLAIN or kind is Device or isinstance(value, np.dtype):
            facts += kind, value
        elif kind is tuple and all(type(each) is int for each in value):
            facts.append(identity(value))
        elif isinstance(value, np.number | np.bool_):
            facts += kind, value.tobytes()
        else:
            return None
    return facts if places else None


def _likeness(tensor: Tensor) -> object:
    """One object in place of facts that are slow to hash."""
    memory = tensor._memory
    tensor._likeness = _interned(tensor._info, tensor._device, memory.alignment, memory.read_only)
    return tensor._likeness


@functools.lru_cache(maxsize=KEPT)
def _interned(*facts: object) -> object:
    return object()


class Replay:
    """The runs of one call, as one recording in which all that lies between them is scratch memory.

    Raises:
        LookupError: The call cannot be repeated so, as when an operand came from elsewhere.
    """

    def __init__(self, call: Call, values: Sequence[Any], delivered: Any) -> None:
        given = {each._serial: at for at, each in enumerate(values) if type(each) is Tensor}
        tensors = delivered if type(delivered) is tuple else [delivered]
        results = [each._serial for each in tensors]
        kernel, _, operands = call.runs[-1]
        is_guarded = any(prepared.guard for _, prepared, _ in call.runs)
        is_unused = set(given).difference(*(serials for *_, serials in call.runs))
        if is_unused or (is_guarded and len(call.runs) > 1):
            raise LookupError
        new = [serial for serial in results if serial not in given]
        between = [serial for serial in call.made if serial not in results]
        places = given | {each: at for at, each in enumerate((*call.scalars, *new), len(values))}
        self._device, self._scalars = call.device, [*call.scalars.values()]
        likenesses = {each._serial: _likeness(each) for each in tensors}
        self._new = [(call.made[each], call.made[each].nbytes, likenesses[each]) for each in new]
        self._latest: list[int] = []
        self._results = [places[serial] for serial in results]
        self._guarded = kernel if is_guarded else None
        if not is_guarded:
            operands = [*(serial for serial in places if serial not in results), *results]
            numbers = {serial: Buffer(at) for at, serial in enumerate((*operands, *between))}
            scratch, calls = [call.made[serial].nbytes or 1 for serial in between], []
            for _, prepared, serials in call.runs:
                own = range(
                    first := len(operands) + len(scratch), first + len(prepared.work.scratch)
                )
                calls.append(
                    (prepared.work, [*(numbers[each] for each in serials), *map(Buffer, own)])
                )
                scratch += prepared.work.scratch
            self._recording = Recording(call.device._queue, calls, len(results), tuple(scratch))
        self._operands = [places[serial] for serial in operands]

    def __call__(self, values: list[Any]) -> Any:
        device = self._device
        values += self._scalars
        for info, nbytes, likeness in self._new:
            values.append(tensor := Tensor._over(info, device, device._queue.allocate(nbytes)))
            tensor._likeness = likeness
        if self._guarded is None:
            serials, memories, latest = [], [], self._latest
            for at in self._operands:
                serials.append(values[at]._serial)
                memories.append(values[at]._memory)
            if serials != latest:
                latest = self._latest = serials
            self._recording.run(memories, latest)
        else:
            self._guarded.run_op(*[values[at] for at in self._operands])
        results = self._results
        return values[results[0]] if len(results) == 1 else tuple(values[at] for at in results)
