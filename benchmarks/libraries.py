"""The peers by name."""

import acl_py as acl
from benchmarks.opencl_peers import CLBlast, Tinygrad
from benchmarks.peers import CompiledTorch, CuPy, DeterministicTorch, Jax, Peer, Torch, TorchInTF32
from benchmarks.results import TF32, Timing

PEERS: dict[str, type[Peer]] = {
    "numpy": Peer,
    "torch": Torch,
    "torch-det": DeterministicTorch,
    TF32: TorchInTF32,
    "torch-compile": CompiledTorch,
    "jax": Jax,
    "cupy": CuPy,
    "tinygrad": Tinygrad,
    "clblast": CLBlast,
}


def open_peers(
    names: list[str] | None, device: acl.Device
) -> tuple[dict[str, Peer], dict[str, str]]:
    """The peers named, by default those for this kind of device; and why any other is absent."""
    kind = "cpu" if device.kind == "cpu" else "gpu"
    usual = [name for name, peer in PEERS.items() if kind in peer.kinds]
    opened, absent = {}, {}
    for name, peer in PEERS.items():
        if name in (usual if names is None else names):
            try:
                opened[name] = peer(device)
            except Exception as error:
                absent[name] = str(Timing.failed(error).error)
        elif name in usual:
            absent[name] = "not asked for"
    return opened, absent
