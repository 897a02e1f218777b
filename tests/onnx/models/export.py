"""Export the .onnx files of this directory. It needs PyTorch and onnxscript, and the tests do not.

Each network goes through both of PyTorch's exporters, since they spell shapes differently.
"""

from pathlib import Path

import onnx
import torch
from torch import nn


def shuffle(x, groups):
    batch, channels, height, width = x.size()
    x = x.view(batch, groups, channels // groups, height, width)
    return x.transpose(1, 2).contiguous().view(batch, channels, height, width)


class ChannelShuffle(nn.Module):
    def forward(self, x):
        return shuffle(x, 3)


class Detection(nn.Module):
    """The best 5 (box, class) pairs of each image, blanked where the score is low."""

    def forward(self, scores, boxes):
        classes = scores.shape[2]
        best, at = scores.flatten(1).topk(5, dim=1)
        rows = at // classes
        picked = boxes.gather(1, rows.unsqueeze(-1).expand(-1, -1, 4))
        kept = best > 0.9
        return best, torch.where(kept, at % classes, -1), picked * kept.unsqueeze(-1)


class IndexPut(nn.Module):
    def forward(self, table, rows, columns, values):
        return table.index_put((rows, columns), values)


class Unit(nn.Module):
    def __init__(self, channels):
        super().__init__()
        half = channels // 2
        self.branch = nn.Sequential(
            nn.Conv2d(half, half, 1), nn.ReLU(), nn.Conv2d(half, half, 3, padding=1, groups=half)
        )

    def forward(self, x):
        half = x.shape[1] // 2
        return shuffle(torch.cat((x[:, :half], self.branch(x[:, half:])), dim=1), 2)


class ShuffleNet(nn.Module):
    def __init__(self):
        super().__init__()
        self.features = nn.Sequential(nn.Conv2d(3, 8, 3, 2, 1), nn.ReLU(), Unit(8), Unit(8))
        self.classifier = nn.Linear(8, 4)

    def forward(self, image):
        return self.classifier(self.features(image).mean((2, 3))).argmax(1)


def export(name, module, inputs, dynamic):
    """`dynamic` names the first axis of some inputs."""
    arguments = tuple(inputs.values())
    dims = {label: torch.export.Dim(label) for label in dynamic.values()}
    exporters = {
        "dynamo": {
            "dynamo": True,
            "dynamic_shapes": {
                each: {0: dims[dynamic[each]]} if each in dynamic else None for each in inputs
            },
        },
        "torchscript": {
            "dynamo": False,
            "opset_version": 17,
            "dynamic_axes": {each: {0: label} for each, label in dynamic.items()},
        },
    }
    for exporter, options in exporters.items():
        path = Path(__file__).with_name(f"{name}.{exporter}.onnx")
        torch.onnx.export(
            module.eval(), arguments, path, input_names=[*inputs], external_data=False, **options
        )
        onnx.save(without_metadata(onnx.load(path)), path)


def without_metadata(model):
    """It holds paths and stack traces."""
    graph = model.graph
    values = (*graph.input, *graph.output, *graph.value_info, *graph.initializer)
    for part in (model, graph, *graph.node, *values):
        part.ClearField("metadata_props")
        part.ClearField("doc_string")
    return model


if __name__ == "__main__":
    torch.manual_seed(0)
    export("channel_shuffle", ChannelShuffle(), {"x": torch.rand(2, 12, 5, 7)}, {"x": "batch"})
    export(
        "detection",
        Detection(),
        {"scores": torch.rand(2, 10, 3), "boxes": torch.rand(2, 10, 4)},
        {"scores": "batch", "boxes": "batch"},
    )
    export(
        "index_put",
        IndexPut(),
        {
            "table": torch.rand(6, 5),
            "rows": torch.tensor([0, 2, 4]),
            "columns": torch.tensor([1, 1, 3]),
            "values": torch.rand(3),
        },
        dict.fromkeys(("rows", "columns", "values"), "count"),
    )
    export("shufflenet", ShuffleNet(), {"image": torch.rand(2, 3, 16, 16)}, {"image": "batch"})
