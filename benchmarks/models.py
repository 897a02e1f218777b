"""Whole models, with random weights. It needs PyTorch and transformers, and downloads nothing."""

import functools
import importlib
import tempfile
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import attrs
import numpy as np

import acl_py as acl
from benchmarks import timing
from benchmarks.case import CORES, Array
from benchmarks.ours import attempt
from benchmarks.peers import TF32_TOLERANCE, Torch, with_tf32
from benchmarks.results import APART, TF32, WRONG, Row, Timing

_IMAGES: dict[str, tuple[int, ...]] = {"pixel_values": (3, 224, 224)}
_SMALL = {"hidden_size": 384, "num_hidden_layers": 6, "num_attention_heads": 12}
# Each one's class in transformers, its configuration, and the shapes of its inputs' rows.
MODELS: dict[str, tuple[str, dict[str, Any], dict[str, tuple[int, ...]]]] = {
    "resnet50": ("ResNetForImageClassification", {"num_labels": 1000}, _IMAGES),
    "mobilenetv2": (
        "MobileNetV2ForImageClassification",
        {"num_labels": 1000, "tf_padding": False, "initializer_range": 0.1},
        _IMAGES,
    ),
    "minilm": (
        "BertModel",
        _SMALL | {"intermediate_size": 1536},
        {"input_ids": (128,), "attention_mask": (128,)},
    ),
    "dinov2": (
        "Dinov2Model",
        _SMALL | {"num_hidden_layers": 12, "num_attention_heads": 6, "image_size": 224},
        _IMAGES,
    ),
    "distilgpt2": ("GPT2LMHeadModel", {"n_layer": 6}, {"input_ids": (1,), "past": (12, 128, 64)}),
}
_TOLERANCE = 1e-4  # of the largest result: too little for TF32


def exported(name: str, path: Path, *, any_length: bool = False) -> Any:
    """The model as PyTorch runs it. It is written to `path` in ONNX."""
    import torch
    import transformers

    from examples.models import export

    kind, settings, shapes = MODELS[name]
    torch.manual_seed(0)
    model_type = getattr(transformers, kind)
    model = model_type(model_type.config_class(**settings)).eval()
    if "past" in shapes:
        export.export_decoder(model, path, dynamo=False)
        return export.Decoder(model)
    inputs = {key: torch.from_numpy(each) for key, each in inputs_of(name, 2).items()}
    axes = {key: {0: "batch"} | ({1: "length"} if any_length else {}) for key in inputs}
    export.export(module := export.First(model), inputs, ["output"], axes, path, dynamo=False)
    return module


def inputs_of(name: str, batch: int) -> dict[str, Array]:
    random, arrays = np.random.default_rng(0), dict[str, Array]()
    for key, shape in MODELS[name][2].items():
        shape = (12, batch, *shape) if key == "past" else (batch, *shape)
        if len(shape) > 2:
            arrays[key] = random.random(shape, np.float32)
        else:
            arrays[key] = random.integers(1, 2 if "mask" in key else 30000, shape)
    return arrays


def model_rows(
    name: str, device: acl.Device, wanted: Callable[[str], bool], tinygrad: Any
) -> Iterator[Row]:
    from acl_py.onnx import Session

    batches = {"single": 1, "batch": 8 if device.kind == "cpu" else 32}
    if groups := [group for group in batches if wanted(f"model-{name}-{group}")]:
        with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
            module = exported(name, path := Path(folder, "model.onnx"))
            session = Session(path, device=device)
            for group in groups:
                feed = inputs_of(name, batches[group])
                row = Row(suite="workloads", name=f"model-{name}-{group}", group=f"models, {group}")
                yield _measured(row, session, module, path, feed, tinygrad)


def _measured(
    row: Row, session: Any, module: Any, path: Path, feed: dict[str, Array], tinygrad: Any
) -> Row:
    device = session.device
    tensors = {key: acl.Tensor.from_numpy(each, device=device) for key, each in feed.items()}
    expected = [session.run(None, tensors) for _ in range(2)][-1][0].numpy()

    def ours() -> Timing:
        call = functools.partial(session.run, None, tensors)
        return Timing(timing.measure(call, lambda _: device.queue.finish()), "Session")

    def peer(
        how: str, prepare: Callable[[], Any], wait: Callable[[Any], object], off: float = _TOLERANCE
    ) -> timing.Timer:
        @functools.cache
        def checked() -> Any:
            result = (call := prepare())()
            first = result[0] if isinstance(result, list | tuple) else result
            first = first.cpu() if hasattr(first, "cpu") else first
            error = np.abs((first.numpy() if hasattr(first, "numpy") else first) - expected)
            return call if error.max() <= off * np.abs(expected).max() else None

        def time() -> Timing:
            call = checked()
            return Timing(timing.measure(call, wait), how) if call else Timing(None, how, WRONG)

        return lambda: attempt(time, how)

    torch = (eager := Torch(device)).library
    call = functools.partial(module.to(eager._device), *map(eager._upload, feed.values()))
    timers = {"ours": ours, "torch": peer("eager", lambda: call, eager._wait)}
    if device.kind == "cpu":
        timers["onnxruntime"] = peer("run", lambda: _onnx_runtime(path, feed), lambda _: None)
    else:
        captured = functools.partial(_captured, torch, call)
        timers["torch-graph"] = peer("CUDA graph", captured, eager._wait)
        timers[TF32] = peer("CUDA graph", with_tf32(torch)(captured), eager._wait, TF32_TOLERANCE)
    if tinygrad:
        timers["tinygrad"] = peer("OnnxRunner", lambda: tinygrad.model(path, feed), tinygrad._wait)
    with torch.inference_mode(), torch.device(eager._device):
        peers = timing.in_turn(timers)
    own = peers.pop("ours")
    if all(each.error for each in peers.values()):
        own = Timing(how=own.how, error=WRONG)
    rivals = [name for name in peers if name not in APART]
    operands = ", ".join(f"{a.dtype}[{'x'.join(map(str, a.shape))}]" for a in feed.values())
    return attrs.evolve(row, operands=operands, ours=own, peers=peers, rivals=rivals)


def _onnx_runtime(path: Path, feed: dict[str, Array]) -> Callable[[], Any]:
    library = importlib.import_module("onnxruntime")
    options = library.SessionOptions()
    options.intra_op_num_threads = CORES
    # Otherwise its threads spin on, while the next library is timed.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    return functools.partial(library.InferenceSession(path, options).run, None, feed)


def _captured(torch: Any, call: Callable[[], Any]) -> Callable[[], Any]:
    with torch.cuda.stream(torch.cuda.Stream()):
        call()
    torch.cuda.synchronize()
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
        result = call()
    return lambda: graph.replay() or result
