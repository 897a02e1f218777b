"""Export networks/: small copies of real architectures, with seeded weights.

Run `python -m tests.onnx.models.networks`. It needs PyTorch, transformers and onnxscript, and the
tests do not. New files have new digests: see test_networks.py.
"""

import tempfile
from pathlib import Path

import numpy as np
import onnx
import torch
import transformers as tf
from onnxruntime import quantization

from examples.models.export import First, export, export_decoder, export_vision
from tests.onnx.models.export import without_metadata

FOLDER = Path(__file__).with_name("networks")
ENCODER = {"hidden_size": 24, "num_hidden_layers": 1, "num_attention_heads": 2}


def seeded(kind, config):
    """With no parameter left at 0 or 1, where it would hide a fault."""
    torch.manual_seed(0)
    model = kind(config)
    for name, tensor in model.state_dict().items():
        if tensor.is_floating_point():
            is_scale = tensor.ndim == 1 and name.endswith(("weight", "var", "lambda1"))
            spread = 1.3 * tensor[0].numel() ** -0.5 if tensor.ndim > 1 else 0.1
            tensor.normal_(float(is_scale), spread)
    return model


def bert(path, dynamo):
    config = tf.BertConfig(
        **ENCODER, vocab_size=50, intermediate_size=48, max_position_embeddings=64
    )
    inputs = {name: torch.ones(2, 5, dtype=torch.int64) for name in ("input_ids", "attention_mask")}
    axes = {name: {0: "batch", 1: "tokens"} for name in inputs}
    export(First(seeded(tf.BertModel, config)), inputs, ["output"], axes, path, dynamo)


def resnet(path, dynamo):
    config = tf.ResNetConfig(embedding_size=8, hidden_sizes=[16, 32], depths=[1, 2], num_labels=10)
    export_vision(seeded(tf.ResNetForImageClassification, config), 32, path, dynamo)


def dinov2(path, dynamo):
    config = tf.Dinov2Config(**ENCODER, mlp_ratio=2, image_size=40, patch_size=8)
    export_vision(seeded(tf.Dinov2Model, config), 32, path, dynamo)


def gpt2(path, dynamo):
    config = tf.GPT2Config(vocab_size=50, n_positions=64, n_embd=16, n_layer=2, n_head=2)
    export_decoder(seeded(tf.GPT2LMHeadModel, config), path, dynamo)


def mobilenet(path, dynamo, width=None, side=32):
    """With a `width`, all of MobileNetV2. Otherwise its first blocks."""
    config = tf.MobileNetV2Config(depth_multiplier=width or 0.25, tf_padding=False, num_labels=10)
    model = seeded(tf.MobileNetV2ForImageClassification, config)
    if width is None:
        body = model.mobilenet_v2
        head = torch.nn.AdaptiveAvgPool2d(1), torch.nn.Flatten(), torch.nn.Linear(8, 10)
        model = torch.nn.Sequential(body.conv_stem, *body.layer[:3], *head)
        model.register_forward_hook(lambda module, inputs, output: (output,))
    export_vision(model, side, path, dynamo)


class Voice(torch.nn.Module):
    """VITS, which Piper's voices are."""

    def __init__(self):
        super().__init__()
        config = tf.VitsConfig(
            **ENCODER | {"hidden_size": 8},
            **{"vocab_size": 50, "ffn_dim": 16, "flow_size": 8, "spectrogram_bins": 9},
            **{"upsample_initial_channel": 16, "upsample_rates": [4], "upsample_kernel_sizes": [8]},
            **{"resblock_kernel_sizes": [3], "resblock_dilation_sizes": [[1, 3]]},
            **{"prior_encoder_num_flows": 1, "prior_encoder_num_wavenet_layers": 1},
            **{"duration_predictor_num_flows": 2, "depth_separable_num_layers": 1},
        )
        self.model = seeded(tf.VitsModel, config)

    def forward(self, input_ids, noise):
        self.model.noise_scale = self.model.noise_scale_duration = noise
        return self.model(input_ids).waveform


def vits(path, dynamo):
    inputs = {"input_ids": torch.arange(12)[None], "noise": torch.tensor(0.5)}
    export(Voice(), inputs, ["output"], {"input_ids": {1: "phonemes"}}, path, dynamo)


class Images(quantization.CalibrationDataReader):
    def __init__(self, side):
        self.left = [*np.random.default_rng(0).random((4, 2, 3, side, side), np.float32)]

    def get_next(self):
        return {"pixel_values": self.left.pop()} if self.left else None


def quantized(source, path, form, side=32):
    how = {"per_channel": True, "activation_type": quantization.QuantType.QUInt8}
    form = quantization.QuantFormat.from_string(form)
    if form is quantization.QuantFormat.QOperator:  # the others would be ONNX Runtime's own
        how["op_types_to_quantize"] = ["Conv", "Clip"]
    quantization.quantize_static(source, path, Images(side), form, **how)


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        made = Path(folder)
        for write in (bert, resnet, dinov2, gpt2, mobilenet, vits):
            for exporter in ("torchscript", "dynamo")[: 1 if write is vits else 2]:
                write(made / f"{write.__name__}.{exporter}.onnx", exporter == "dynamo")
        for form in ("QDQ", "QOperator"):
            source = made / "mobilenet.torchscript.onnx"
            quantized(source, made / f"mobilenet.{form.lower()}.onnx", form)
        quantization.quantize_dynamic(made / "bert.torchscript.onnx", made / "bert.int8.onnx")
        for path in made.glob("*.onnx"):
            onnx.save(without_metadata(onnx.load(path)), FOLDER / path.name)
