"""Compiled programs and their kernels, for one device of one context."""

import threading
import warnings
import weakref

import numpy as np

from acl_py.runtime.cache_dir import cache_dir
from acl_py.runtime.errors import DeviceError
from acl_py.runtime.opencl import cl
from acl_py.runtime.plan import Build, Launch

# One build at a time in the process: each swaps the global warning filters, and pyopencl names the
# code that it generates for a kernel without a lock.
_BUILDING = threading.RLock()
_CACHES: "weakref.WeakValueDictionary[tuple[int, int], Programs]" = weakref.WeakValueDictionary()


class Programs:
    """The in-memory program cache.

    Between processes, PoCL and NVIDIA's driver keep compiled programs themselves, and pyopencl
    keeps them for other drivers.

    Attributes:
        launching: Held while anything is enqueued, and while a kernel's arguments are set.
        set_by: For each kernel's id, the step, call and seats whose arguments it holds.
    """

    def __init__(self, context: cl.Context, device: cl.Device) -> None:
        self._context, self._device = context, device
        self._programs: dict[Build, cl.Program] = {}
        self._kernels: dict[tuple[Build, str], cl.Kernel] = {}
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
                    self._kernels[key] = self._typed_kernel(launch)
        return self._kernels[key]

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

    def _compile(self, build: Build) -> cl.Program:
        with warnings.catch_warnings():
            # NVIDIA's driver writes a log for a successful build.
            warnings.simplefilter("ignore", cl.CompilerWarning)
            try:
                program: cl.Program = cl.Program(self._context, build.source()).build(
                    list(build.options), [self._device], str(cache_dir() / "pyopencl")
                )
            except cl.Error as error:
                raise DeviceError(
                    f"{self._device.name} could not compile {build.path.name}: {error}"
                ) from error
        return program
