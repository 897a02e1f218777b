"""`Launcher`: a launch that makes no event.

pyopencl asks for one at every launch. On NVIDIA's driver that costs the host 1.4 microseconds, and
widens the gap between two kernels from 1.4 to 3.5.
"""

import ctypes
import os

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
