"""The layers that are bound by memory."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import acl_py as acl
from benchmarks.case import Case, Idiom, Idioms, Operator, Size, Workload
from benchmarks.data import normal, poisoned
from benchmarks.layer import Layer


def _idioms(name: str, **calls: Callable[..., Any]) -> Callable[[Case], Idioms]:
    """`calls` are by library. `into` is PyTorch's form with `out=`, which allocates nothing."""
    into = [Idiom(f"{name}, out", calls.pop("into"))] if "into" in calls else []
    idioms = {library: [Idiom(name, call)] for library, call in calls.items()}
    idioms |= {"torch": idioms["torch"] + into, "torch-compile": idioms["torch"]}
    return lambda case: idioms


def _along_axes(name: str, axes: Callable[[Case], Any]) -> Callable[[Case], Idioms]:
    """For a function that every library has under the same name."""

    def idioms(case: Case) -> Idioms:
        along = axes(case)

        def new(xp: Any, src: Any, dst: Any) -> Any:
            return getattr(src, name)(along)

        def into(xp: Any, src: Any, dst: Any) -> Any:
            return getattr(xp, name)(src, along, out=dst)

        return _idioms(name, torch=new, jax=new, into=into, numpy=into, cupy=into)(case)

    return idioms


SOFTMAX = Operator(
    "SoftmaxKernel",
    "softmax",
    _idioms(
        "softmax",
        torch=lambda torch, src, dst: torch.softmax(src, -1),
        into=lambda torch, src, dst: torch.softmax(src, -1, out=dst),
        jax=lambda jax, src, dst: jax.nn.softmax(src),
    ),
)
LAYER_NORM = Operator(
    "NormalizationKernel",
    "layer_norm",
    _idioms(
        "layer_norm",
        torch=lambda torch, src, w, b, dst: torch.layer_norm(src, w.shape, w, b),
        jax=lambda jax, src, w, b, dst: jax.nn.standardize(src) * w + b,
    ),
)
SUM = Operator("ReductionKernel", "sum", _along_axes("sum", lambda case: case.attributes["axes"]))
CUMSUM = Operator("ScanKernel", "cumsum", _along_axes("cumsum", lambda case: 0))
GELU = Operator(
    "ActivationKernel",
    "gelu",
    _idioms(
        "gelu",
        torch=lambda torch, src, dst: torch.nn.functional.gelu(src),
        into=lambda torch, src, dst: torch.nn.functional.gelu(src, out=dst),
        jax=lambda jax, src, dst: jax.nn.gelu(src, approximate=False),
    ),
)
MAX_POOL = Operator(
    "PoolingKernel",
    "max_pool2d",
    _idioms(
        "max_pool2d",
        torch=lambda torch, src, dst: torch.max_pool2d(src, 3, 2, 1),
        jax=lambda jax, src, dst: jax.lax.reduce_window(
            src, -math.inf, jax.lax.max, (1, 1, 3, 3), (1, 1, 2, 2), [(0, 0)] * 2 + [(1, 1)] * 2
        ),
    ),
)
RESIZE = Operator(
    "ResizeKernel",
    "resize",
    _idioms(
        "bilinear",
        torch=lambda torch, src, dst: torch.nn.functional.interpolate(
            src, scale_factor=2, mode="bilinear"
        ),
        into=lambda torch, src, dst: torch.ops.aten.upsample_bilinear2d.out(
            src, dst.shape[2:], False, out=dst
        ),
        jax=lambda jax, src, dst: jax.image.resize(src, (len(src), 64, 256, 256), "linear"),
    ),
)


def _same_shape(operator: Operator, *shapes: tuple[int, ...], **fields: Any) -> Case:
    return Layer(operator, (*normal(*shapes), poisoned(shapes[0], "float32")), **fields)


def _sum(size: Size, *axes: int) -> Case:
    shape = (size.side(8192),) * 2
    operands = (*normal(shape), poisoned(shape[len(axes) :], "float32"))
    return Layer(SUM, operands, {"operation": "sum", "axes": axes})


class _Scan(Layer):
    def _windows(self, config: Any, shape: tuple[int, ...]) -> Iterator[acl.Window]:
        """A window needs all that comes before it, so only the start is cheap to check."""
        yield acl.Window([(0, min(shape[0], 2**22), 1)])


def _cumsum(size: Size) -> Case:
    shape = (size.outer(2**26),)
    # NumPy adds in one chain, whose error grows with its length.
    return _Scan(CUMSUM, (*normal(shape), poisoned(shape, "float32")), tolerance=1e-3)


def _images(operator: Operator, batch: int, side: int, new_side: int, **attributes: Any) -> Case:
    dst = poisoned((batch, 64, new_side, new_side), "float32")
    return Layer(operator, (*normal((batch, 64, side, side)), dst), attributes, whole_axes=(2, 3))


_CASES: dict[str, Callable[[Size], Case]] = {
    "softmax": lambda s: _same_shape(SOFTMAX, (s.outer(65536), 1024)),
    "softmax-long": lambda s: _same_shape(SOFTMAX, (s.outer(512), 50257)),
    "layer-norm": lambda s: _same_shape(LAYER_NORM, (s.outer(65536), 768), (768,), (768,)),
    "sum-first": lambda s: _sum(s, 0),
    "sum-last": lambda s: _sum(s, 1),
    "sum-all": lambda s: _sum(s, 0, 1),
    "cumsum": _cumsum,
    "gelu": lambda s: _same_shape(GELU, (s.outer(2**26),), attributes={"activation": "gelu"}),
    "max-pool": lambda s: _images(
        MAX_POOL, s.outer(128), 112, 56, kernel_size=3, stride=2, pad_before=1, pad_after=1
    ),
    "resize": lambda s: _images(RESIZE, s.outer(32), 128, 256, mode="linear", sizes=(256, 256)),
}

WORKLOADS = [Workload(f"memory-{name}", "bound by memory", make) for name, make in _CASES.items()]
SWEEPS: dict[str, Any] = {}
