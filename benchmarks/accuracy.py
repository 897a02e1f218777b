"""Measure each layer's float32 error against PyTorch in float64, beside PyTorch's own float32.

Exits 1 if an RMS error is over 4 times PyTorch's.
"""

import argparse
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn import functional

import acl_py as acl
from benchmarks.report import markdown, write_between_markers
from benchmarks.tables import Table, times

LIMIT = 4  # times PyTorch's RMS error


class Layer(NamedTuple):
    """A call that both libraries spell alike.

    Attributes:
        function: Its name in acl_py, and unless `theirs` is given in `torch.nn.functional`.
        operands: A list is the shape of a tensor of normal values. All else is passed as it is.
        mean: Of the first tensor. The others are weights, which lie around 0 if they have several
            axes, and around 1 otherwise.
    """

    function: str
    operands: tuple[Any, ...]
    options: dict[str, Any] = {}  # noqa: RUF012
    mean: float = 0
    theirs: Callable[..., Any] | None = None

    def __str__(self) -> str:
        given = ["x".join(map(str, x)) if isinstance(x, list) else repr(x) for x in self.operands]
        given += [f"{name}={value!r}" for name, value in self.options.items()]
        return f"`{self.function}({', '.join(given)})`" + f", mean {self.mean:g}" * bool(self.mean)


_IMAGES, _TOKENS = [4, 64, 56, 56], [512, 768]
LAYERS = (
    Layer("matmul", (_TOKENS, [768, 768]), theirs=torch.matmul),
    Layer("matmul", ([64, 16384], [16384, 64]), theirs=torch.matmul),
    Layer("matmul", ([4096, 4096], [4096]), theirs=torch.matmul),
    Layer("conv2d", (_IMAGES, [64, 64, 3, 3], [64]), {"padding": 1}),
    Layer("conv2d", ([2, 512, 7, 7], [512, 512, 3, 3]), {"padding": 1}),
    Layer("conv2d", (_IMAGES, [64, 1, 7, 7]), {"groups": 64}),
    Layer("conv_transpose2d", ([4, 128, 16, 16], [128, 64, 4, 4]), {"stride": 2}),
    Layer("sum", ([256, 16384], 1), mean=1, theirs=torch.sum),
    Layer("sum", ([16384, 256], 0), theirs=torch.sum),
    Layer("mean", (_IMAGES, (2, 3)), mean=1, theirs=torch.mean),
    Layer("cumsum", ([64, 32768], 1), mean=1, theirs=torch.cumsum),
    Layer("softmax", ([64, 32000], -1)),
    Layer("softmax", ([12, 256, 256], -1)),
    Layer("log_softmax", ([64, 32000], -1)),
    Layer("layer_norm", (_TOKENS, (768,), [768], [768])),
    Layer("layer_norm", (_TOKENS, (768,)), mean=100),
    Layer("rms_norm", (_TOKENS, (768,), [768], 1e-6)),
    Layer("group_norm", (_IMAGES, 32, [64], [64]), mean=1),
    Layer("instance_norm", (_IMAGES,), mean=1),
    Layer("batch_norm", (_IMAGES, [64], [64], [64], [64])),
    Layer("normalize", (_TOKENS,)),
    Layer("local_response_norm", (_IMAGES, 5)),
    Layer("avg_pool2d", (_IMAGES, 3, 2, 1), mean=1),
    Layer("avg_pool2d", (_IMAGES, 14), mean=1),
    *(
        Layer("resize", ([2, 3, 300, 400], size), options, theirs=functional.interpolate)
        for size, options in (
            ((512, 512), {"mode": "bilinear"}),
            ((600, 800), {"mode": "bicubic"}),
            ((224, 224), {"mode": "bicubic", "antialias": True}),
        )
    ),
)


class Error(NamedTuple):
    """In float32 roundings of a typical result: 2^-24 times the RMS of the true ones."""

    rms: float
    largest: float

    @classmethod
    def of(cls, result: Any, truth: NDArray[Any]) -> "Error":
        errors = abs(np.asarray(result, np.float64) - truth) / np.sqrt(np.mean(truth**2)) * 2**24
        return cls(np.sqrt(np.mean(errors**2)), errors.max())


def measure(layer: Layer, device: str | None = None) -> tuple[Error, Error]:
    """Ours, and PyTorch's."""
    random, operands = np.random.default_rng(0), list(layer.operands)
    for at, shape in enumerate(operands):
        if isinstance(shape, list):
            mean, spread = (layer.mean, 1) if at == 0 else (len(shape) == 1, 0.1)
            operands[at] = random.normal(mean, spread, shape).astype(np.float32)

    def theirs(dtype: Any) -> Any:
        given = [
            torch.from_numpy(x).to(dtype) if isinstance(x, np.ndarray) else x for x in operands
        ]
        return (layer.theirs or getattr(functional, layer.function))(
            *given, **layer.options
        ).numpy()

    ours, truth = getattr(acl, layer.function), theirs(torch.float64)
    results = ours(*operands, **layer.options, device=device), theirs(torch.float32)
    return Error.of(results[0], truth), Error.of(results[1], truth)


def table(errors: Sequence[tuple[Layer, Error, Error]]) -> Table:
    rows = [
        {
            "call": str(layer),
            "our RMS": f"{ours.rms:.2f}",
            "PyTorch's RMS": f"{theirs.rms:.2f}",
            "ratio": times(ours.rms / theirs.rms),
            "our largest": f"{ours.largest:.1f}",
            "PyTorch's largest": f"{theirs.largest:.1f}",
        }
        for layer, ours, theirs in errors
    ]
    title = (
        f"From `python -m benchmarks.accuracy`, with PyTorch {torch.__version__} on a CPU "
        f"({torch.backends.cpu.get_cpu_capability()}). Errors are against its float64 results, in "
        "units of 2^-24 times their RMS, on normal values"
    )
    return Table(title, rows)


def main(argv: Sequence[str]) -> None:
    names = list(dict.fromkeys(layer.function for layer in LAYERS))
    parser = argparse.ArgumentParser(prog="python -m benchmarks.accuracy", description=__doc__)
    add = parser.add_argument
    add("--only", nargs="+", choices=names, default=names, metavar="FUNCTION")
    add("--device", help="a kind, or part of a name")
    add("--into", type=Path, metavar="FILE.md", help="put the table after <!-- accuracy:start -->")
    options = parser.parse_args(argv)
    try:
        errors = [(x, *measure(x, options.device)) for x in LAYERS if x.function in options.only]
        print(text := markdown(table(errors)))
        if options.into:
            write_between_markers(options.into, "accuracy", text)
    except (OSError, ValueError, acl.DeviceError) as error:
        parser.error(str(error))
    if over := [str(layer) for layer, ours, theirs in errors if not ours.rms <= LIMIT * theirs.rms]:
        sys.exit(f"over {LIMIT} times PyTorch's RMS error: {'; '.join(over)}")


if __name__ == "__main__":
    main(sys.argv[1:])
