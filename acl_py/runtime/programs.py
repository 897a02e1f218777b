"""Compiled programs and their kernels, for one device of one context."""

import sqlite3
import threading
import warnings
import weakref
from collections import deque
from collections.abc import Iterable, Sequence

import numpy as np

from acl_py.runtime import binaries
from acl_py.runtime.cache_dir import cache_dir, require_pocl_cache
from acl_py.runtime.commands import Build, Launch, Limits, LocalMemory
from acl_py.runtime.errors import DeviceError
from acl_py.runtime.opencl import POCL, cl

# One build at a time in the process: each swaps the global warning filters, and pyopencl names the
# code that it generates for a kernel without a lock.
_BUILDING = threading.RLock()
_SPARE_COPIES = 256  # of each kernel
_CACHES: "weakref.WeakValueDictionary[tuple[int, int], Programs]" = weakref.WeakValueDictionary()


class Programs:
    """The in-memory program cache.

    Attributes:
        launching: Held while anything is enqueued, and while a kernel's arguments are set.
        set_by: For each kernel's id, the step, call and affinity whose arguments it holds.
    """

    def __init__(self, context: cl.Context, device: cl.Device) -> None:
        self._context, self._device = context, device
        self._programs: dict[Build, cl.Program] = {}
        self._kernels: dict[tuple[Build, str], cl.Kernel] = {}
        self._limits: dict[tuple[Build, str], Limits] = {}
        self._spares: dict[int, deque[cl.Kernel]] = {}  # by the id of the kernel that they copy
        self._launched: set[tuple[int, tuple[int, ...]]] = set()
        self.launching = threading.RLock()
        self.set_by: dict[int, tuple[object, object, object]] = {}

    @staticmethod
    def of(queue: cl.CommandQueue) -> "Programs":
        """The cache that all queues of this context and device share."""
        key = (queue.context.int_ptr, queue.device.int_ptr)
        with _BUILDING:
            return _CACHES.setdefault(key, Programs(queue.context, queue.device))

    def __len__(self) -> int:
        return len(self._programs)

    def program(self, build: Build) -> cl.Program:
        with _BUILDING:
            if build not in self._programs:
                self._programs[build] = self._compile(build)
            return self._programs[build]

    def kernel(self, launch: Launch) -> cl.Kernel:
        """The kernel of `launch`, with its arguments typed: an untyped call is 30 times slower."""
        key = (launch.build, launch.kernel)
        if key not in self._kernels:
            with _BUILDING:
                if key not in self._kernels:  # another thread may have been quicker
                    try:
                        kernel = self._typed_kernel(launch)
                    except sqlite3.Error:  # pyopencl's cache of launch code is full or deleted
                        vars(cl)["_PYOPENCL_NO_CACHE"] = True
                        kernel = self._typed_kernel(launch)
                    self._limits[key], self._kernels[key] = self._ask_limits(kernel), kernel
        return self._kernels[key]

    def copies(self, kernels: Sequence[cl.Kernel], owner: object) -> list[cl.Kernel]:
        """The same code with arguments of their own, all to be set. They are lent to `owner`.

        pyopencl takes 0.2 ms to make one, so they are used again once their owner is gone.
        """
        lent: list[tuple[deque[cl.Kernel], cl.Kernel]] = []
        weakref.finalize(owner, _take_back, lent).atexit = False
        with _BUILDING:
            for kernel in kernels:
                spares = self._spares.setdefault(id(kernel), deque(maxlen=_SPARE_COPIES))
                copy = spares.pop() if spares else cl.Kernel(kernel.program, kernel.function_name)
                lent.append((spares, copy))
        return [copy for _, copy in lent]

    def limits(self, launch: Launch) -> Limits:
        """The largest work-group for `launch`, and all the local memory that it takes."""
        self.kernel(launch)
        max_group, own = self._limits[launch.build, launch.kernel]
        given = sum(a.nbytes for a in launch.arguments if isinstance(a, LocalMemory))
        return Limits(max_group, own + given)

    def _typed_kernel(self, launch: Launch) -> cl.Kernel:
        try:
            kernel = cl.Kernel(self.program(launch.build), launch.kernel)
        except cl.Error as error:
            raise DeviceError(
                f"{launch.build.path.name} gave no kernel {launch.kernel!r} ({error}). If it "
                f"defines one, the program cache is damaged: delete {cache_dir()}"
            ) from error
        if kernel.num_args != len(launch.arguments):
            raise TypeError(
                f"kernel {launch.kernel!r} takes {kernel.num_args} arguments, and its plan "
                f"gives {len(launch.arguments)}"
            )
        kernel.set_scalar_arg_dtypes(
            [np.dtype(f"V{len(a)}") if isinstance(a, bytes) else None for a in launch.arguments]
        )
        return kernel

    def before_launching(self, kernel: cl.Kernel, local_size: tuple[int, ...]) -> None:
        """PoCL compiles again at the first launch with each local size, and aborts if it fails."""
        if (key := (id(kernel), local_size)) not in self._launched:
            self._before_compiling()
            self._launched.add(key)

    def _before_compiling(self) -> None:
        if POCL in self._device.platform.name:
            require_pocl_cache()

    def _ask_limits(self, kernel: cl.Kernel) -> Limits:
        asked = cl.kernel_work_group_info
        max_group = kernel.get_work_group_info(asked.WORK_GROUP_SIZE, self._device)
        if "NVIDIA" in self._device.platform.name:  # it says 256 of every kernel, and runs 1,024
            max_group = self._device.max_work_group_size
        return Limits(max_group, kernel.get_work_group_info(asked.LOCAL_MEM_SIZE, self._device))

    def _compile(self, build: Build) -> cl.Program:
        self._before_compiling()
        with warnings.catch_warnings():
            # NVIDIA's driver writes a log for a successful build.
            warnings.simplefilter("ignore", cl.CompilerWarning)
            try:
                return binaries.build(self._context, self._device, build.source(), [*build.options])
            except cl.Error as error:
                raise DeviceError(
                    f"{self._device.name} could not compile {build.path.name}: {error}"
                ) from None


def _take_back(lent: Iterable[tuple[deque[cl.Kernel], cl.Kernel]]) -> None:
    for spares, copy in lent:
        spares.append(copy)
