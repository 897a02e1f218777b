"""`Launcher`: a launch that makes no event.

pyopencl asks for one at every launch. On NVIDIA's driver that costs the host 1.4 microseconds, and
widens the gap between two kernels from 1.4 to 3.5.
"""

import ctypes
import itertools
import os
from collections.abc import Sequence

from acl_py.runtime.opencl import cl

# Where pyopencl finds it: in a preloaded library, such as Oclgrind's, or else in its own loader.
_NAME = "clEnqueueNDRangeKernel"
_LIBRARIES = map(ctypes.CDLL, ("OpenCL",) if os.name == "nt" else (None, cl._cl.__file__))
_ENQUEUE = next(getattr(each, _NAME) for each in _LIBRARIES if hasattr(each, _NAME))


class Launcher:
    """A kernel with its sizes. It runs with whatever arguments it has been given."""

    __slots__ = ("_given", "kernel", "local_size", "size")

    def __init__(
        self, kernel: cl.Kernel, size: tuple[int, ...], local_size: tuple[int, ...]
    ) -> None:
        self.kernel, self.size, self.local_size = kernel, size, local_size
        sizes = ((ctypes.c_size_t * len(size))(*each) for each in (size, local_size))
        self._given = ctypes.c_void_p(kernel.int_ptr), len(size), None, *sizes, 0, None, None

    def without_event(self, queue: cl.CommandQueue) -> None:
        if _ENQUEUE(ctypes.c_void_p(queue.int_ptr), *self._given):
            self.with_event(queue)  # which frees memory and tries again, or says what is wrong

    def with_event(self, queue: cl.CommandQueue, waits: list[cl.Event] | None = None) -> cl.Event:
        size, local_size = self.size, self.local_size
        return cl.enqueue_nd_range_kernel(queue, self.kernel, size, local_size, None, waits)


class Launchers:
    """Launchers in a row, on one queue. A loop in Python would add a tenth to each launch."""

    def __init__(self, launchers: Sequence[Launcher], queue: cl.CommandQueue) -> None:
        self._launchers, self._queue, handle = launchers, queue, ctypes.c_void_p(queue.int_ptr)
        self._calls = [(handle, *each._given) for each in launchers[:-1]]

    def __len__(self) -> int:
        return len(self._launchers)

    def launch(self) -> cl.Event:
        """Only the last makes an event."""
        if not self._launchers:
            return cl.enqueue_marker(self._queue)
        for failed in itertools.compress(self._launchers, itertools.starmap(_ENQUEUE, self._calls)):
            failed.with_event(self._queue)
        return self._launchers[-1].with_event(self._queue)
