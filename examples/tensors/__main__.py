"""`python -m examples.tensors [DEVICE ...]`: run the three programs, by default on every device.

Their inputs are drawn on the device. Each result must be close to NumPy's, and have pinned bits.
"""

import hashlib
import sys
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

import acl_py as acl
from examples.tensors import graph, kmeans, top_p

DIGESTS = {"top-p": "7f1e6dadd575f00a", "k-means": "8f91ffd98ba0522d", "graph": "c53d9a52803cd840"}


def programs(
    device: acl.Device,
) -> Iterator[tuple[str, Callable[..., Any], Callable[..., Any], list[acl.Tensor]]]:
    """Each one's name, its code for Tensors and for NumPy, and its arguments."""
    random = acl.default_rng(0, device=device)

    def normal(*shape: int) -> acl.Tensor:
        return random.standard_normal(shape, "float32")

    yield "top-p", top_p.sample, top_p.sample, [2 * normal(16, 5000), random.random(16, "float32")]
    yield "k-means", kmeans.step, kmeans.step, [normal(2000, 16), normal(10, 16)]
    edges = random.integers(1000, size=(2, 4000))
    yield "graph", graph.layer, graph.numpy_layer, [normal(1000, 32), edges, normal(2, 32, 32)]


def main(names: list[str]) -> int:
    devices = [*map(acl.Device.find, names)] or [
        d for d in acl.Device.all() if not d.info.simulator
    ]
    wrong = 0
    for device in devices or [acl.Device.default()]:
        for name, ours, numpy, arguments in programs(device):
            result = ours(*arguments).numpy()
            expected = numpy(*(each.numpy() for each in arguments))
            np.testing.assert_allclose(result, expected, atol=1e-4, strict=True)
            digest = hashlib.sha256(result.tobytes()).hexdigest()[:16]
            verdict = "as pinned" if digest == DIGESTS[name] else f"NOT {DIGESTS[name]}"
            print(f"{name:8} {digest} {verdict}  {device.name} ({device.driver})")
            wrong += digest != DIGESTS[name]
    return int(wrong > 0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
