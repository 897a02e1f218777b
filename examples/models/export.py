"""Export ResNet-50, DINOv2-small or DistilGPT-2 to ONNX, with either of PyTorch's exporters.

    python export.py distilbert/distilgpt2 distilgpt2.onnx [--torchscript]

Needs `pip install torch transformers onnxscript`.
"""

import argparse
from pathlib import Path
from typing import Any

import torch
import transformers

Axes = dict[str, dict[int, str]]


class Decoder(torch.nn.Module):  # type: ignore[misc, unused-ignore]
    """A step of a language model. The cache is (2 * layers, batch, heads, tokens, head size)."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, input_ids: Any, past: Any) -> tuple[Any, Any]:
        cache, seen, count = transformers.DynamicCache(), past.shape[3], input_ids.shape[1]
        for layer in range(self.model.config.num_hidden_layers):
            cache.update(past[2 * layer], past[2 * layer + 1], layer)
        positions = torch.arange(count)[None] + seen
        future = torch.arange(seen + count) > positions[:, None, :, None]
        logits = self.model(
            input_ids,
            past_key_values=cache,
            position_ids=positions,
            attention_mask=future * torch.finfo(torch.float32).min,
        ).logits
        return logits, torch.stack([t for each in cache.layers for t in (each.keys, each.values)])


class First(torch.nn.Module):  # type: ignore[misc, unused-ignore]
    """Only a model's first output."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, *inputs: Any) -> Any:
        return self.model(*inputs)[0]


def export(
    module: Any, inputs: dict[str, Any], outputs: list[str], axes: Axes, path: Path, dynamo: bool
) -> None:
    options: dict[str, Any] = {"dynamic_axes": axes, "opset_version": 17}
    if dynamo:
        shapes = tuple(axes[name] for name in inputs)
        options = {"dynamic_shapes": (shapes,) if isinstance(module, First) else shapes}
    names: dict[str, Any] = {"input_names": [*inputs], "output_names": outputs}
    torch.onnx.export(module.eval(), (*inputs.values(),), path, dynamo=dynamo, **names, **options)


def export_vision(model: Any, side: int, path: Path, dynamo: bool) -> None:
    inputs = {"pixel_values": torch.rand(2, 3, side, side)}
    export(First(model), inputs, ["output"], {"pixel_values": {0: "batch"}}, path, dynamo)


def export_decoder(model: Any, path: Path, dynamo: bool) -> None:
    config = model.config
    heads, layers = config.num_attention_heads, config.num_hidden_layers
    past = torch.rand(2 * layers, 2, heads, 5, config.hidden_size // heads)
    inputs = {"input_ids": torch.ones(2, 3, dtype=torch.int64), "past": past}
    axes = {"input_ids": {0: "batch", 1: "tokens"}, "past": {1: "batch", 3: "seen"}}
    export(Decoder(model), inputs, ["logits", "present"], axes, path, dynamo)


def export_pretrained(name: str, path: Path, dynamo: bool) -> None:
    kind = getattr(transformers, transformers.AutoConfig.from_pretrained(name).architectures[0])
    model = kind.from_pretrained(name)
    if model.can_generate():
        export_decoder(model, path, dynamo)
    else:
        export_vision(model, 224, path, dynamo)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", help="on the Hugging Face hub")
    parser.add_argument("path", type=Path)
    parser.add_argument("--torchscript", action="store_true", help="use the older exporter")
    arguments = parser.parse_args()
    export_pretrained(arguments.name, arguments.path, not arguments.torchscript)
