"""A histogram of a Dask array, on a LocalCluster in which each worker has its own device.

Dask schedules, and acl_py's functions run on each chunk. Only NumPy arrays and a device's number
cross between processes. Needs `pip install "dask[array,distributed]"`.
"""

import os
from typing import Any

import dask.array
import numpy as np
from distributed import Client, LocalCluster, get_worker
from numpy.typing import NDArray

import acl_py as acl

EDGES = np.linspace(-4, 4, 33)


def device_of(worker: Any) -> acl.Device:
    """Workers are numbered from 0. They take turns among the devices of the best kind."""
    best = acl.Device.default()
    devices = [each for each in acl.Device.all() if each.driver == best.driver]
    return devices[int(worker.name) % len(devices)]


def count(chunk: NDArray[Any]) -> NDArray[Any]:
    values = acl.Tensor.from_numpy(chunk, device=device_of(get_worker()))
    bins = acl.search_sorted(EDGES, values, right=True)
    counts = acl.scatter(np.zeros(len(EDGES) + 1, np.int64), bins[:, None], 1, reduction="add")
    return np.asarray(counts)[None]


if __name__ == "__main__":
    data = dask.array.random.default_rng(0).normal(size=2_000_000, chunks=250_000)
    # Dask spawns its workers, as OpenCL needs: a driver does not survive a fork.
    cluster = LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None)
    with cluster, Client(cluster) as client:
        rows = data.map_blocks(
            count, new_axis=1, chunks=(1, len(EDGES) + 1), meta=np.empty((0, 0), np.int64)
        )
        histogram = rows.sum(axis=0).compute()
        assert np.array_equal(histogram[1:-1], np.histogram(data.compute(), EDGES)[0])
        used = client.run(lambda dask_worker: (os.getpid(), device_of(dask_worker).name))
    assert len({pid for pid, _ in used.values()}) == 2
    print(f"{histogram.sum():,} values counted by {sorted(used.values())}")
