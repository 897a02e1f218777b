"""The other real models, and MiniLM on Dask.

It needs PyTorch, transformers, onnxscript and espeak-ng.
Exports differ from one version of PyTorch to the next, so two devices are compared, not digests.
"""

import runpy
import subprocess
import sys
import wave
from pathlib import Path

import numpy as np
import onnx
import pytest
from huggingface_hub import hf_hub_download

import acl_py as acl
from acl_py.onnx import Session
from examples.models.export import export_pretrained
from examples.models.speech import VOICE
from tests.onnx.models import networks
from tests.onnx.support import assert_agrees, digest, overhead
from tests.processes import ROOT

EXPORTERS = pytest.mark.parametrize("dynamo", [False, True], ids=["torchscript", "dynamo"])
LIGHT = Path(onnx.__file__).parent / "backend/test/data/light"
IMAGES = np.random.RandomState(0).rand(2, 3, 224, 224).astype("float32")

pytestmark = pytest.mark.filterwarnings("ignore")  # the exporters have many


def on_every_device(path, feed):
    devices, digests = acl.Device.all(), set()
    assert len(devices) > 1
    for device in devices:
        digests.add(digest((session := Session(path, device=device)).run(None, feed)))
        assert overhead(session) <= 1.2
    print(f"{Path(path).name}: {digests}, and an arena of {overhead(session):.2f}x")
    assert len(digests) == 1


def example(name, monkeypatch, *arguments):
    monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
    runpy.run_module(f"examples.models.{name}", run_name="__main__")


@EXPORTERS
@pytest.mark.parametrize("name", ["microsoft/resnet-50", "facebook/dinov2-small"])
def test_an_image_model(name, dynamo, tmp_path):
    export_pretrained(name, path := tmp_path / f"{Path(name).name}.onnx", dynamo)
    on_every_device(path, {"pixel_values": IMAGES})
    assert_agrees(onnx.load(path), {"pixel_values": IMAGES})


@pytest.mark.parametrize("form", [None, "QDQ", "QOperator"])
def test_mobilenet(form, tmp_path):
    networks.mobilenet(path := tmp_path / "mobilenet.onnx", False, width=1.0, side=224)
    if form:
        networks.quantized(path, path := tmp_path / f"mobilenet.{form}.onnx", form, 224)
    on_every_device(path, {"pixel_values": IMAGES})
    assert_agrees(onnx.load(path), {"pixel_values": IMAGES})


@EXPORTERS
def test_distilgpt2(dynamo, tmp_path, monkeypatch, capsys):
    export_pretrained("distilbert/distilgpt2", path := tmp_path / "distilgpt2.onnx", dynamo)
    example("generate_text", monkeypatch, path, "The capital of France is")
    assert "The capital of France is the " in capsys.readouterr().out
    past = np.random.RandomState(0).rand(12, 1, 12, 9, 64).astype("float32")
    on_every_device(path, feed := {"input_ids": np.array([[464, 3139, 286]]), "past": past})
    assert_agrees(onnx.load(path), feed)


def test_piper(tmp_path, monkeypatch):
    path = hf_hub_download("rhasspy/piper-voices", VOICE)
    feed = {"input": np.arange(10, 51)[None], "input_lengths": np.array([41])}
    on_every_device(path, feed | {"scales": np.float32([0.667, 1, 0.8])})
    assert_agrees(onnx.load(path), feed | {"scales": np.float32([0, 1, 0])}, rounding=1e-3)
    example("speech", monkeypatch, "The same bits on every device.", tmp_path / "speech.wav")
    with wave.open(str(tmp_path / "speech.wav")) as file:
        assert 1 < file.getnframes() / file.getframerate() < 4


@pytest.mark.parametrize("path", sorted(LIGHT.glob("*.onnx")), ids=lambda path: path.stem)
def test_a_light_model(path, tmp_path):
    made = onnx.load(path)  # its weights are all alike, so its softmax would hide any fault
    before = onnx.helper.make_empty_tensor_value_info(made.graph.node[-1].input[0])
    made.graph.output.append(before)
    onnx.save(made, path := tmp_path / path.name)
    on_every_device(path, feed := {Session(path).get_inputs()[0].name: IMAGES[:1]})
    assert_agrees(made, feed)


def test_one_worker_and_four_give_one_digest():
    subprocess.run([sys.executable, "-m", "examples.models.dask_corpus"], cwd=ROOT, check=True)
