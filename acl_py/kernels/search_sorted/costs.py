"""Estimates for a GPU's searches. A step is given as the bytes that could stream in its time."""

from acl_py.kernels.search_sorted.geometry import SearchGeometry, SearchJob

LOCAL_STEP, _CACHED_STEP, SCATTERED_STEP = 0.4, 2.5, 20
_GPU_CACHE_BYTES = 32 * 1024


def gpu_seconds(job: SearchJob, shape: SearchGeometry, each: float, *, launches: int = 1) -> float:
    """A GPU's time if each search takes as long as streaming `each` bytes, besides its own."""
    nbytes = shape.count * (shape.itemsize + shape.position_size + each)
    return job.seconds(nbytes=nbytes, launches=launches)


def probe_bytes(shape: SearchGeometry, steps: int) -> float:
    """The worth of the last `steps` steps of a bisection in global memory."""
    uncached = (shape.length * shape.itemsize // _GPU_CACHE_BYTES).bit_length()
    return steps * _CACHED_STEP + min(steps, uncached) * SCATTERED_STEP
