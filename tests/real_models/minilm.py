"""all-MiniLM-L6-v2, in float32 and quantised."""

from pathlib import Path

import numpy as np
import onnx
import pytest
from huggingface_hub import hf_hub_download

from acl_py.cli import main
from examples.models.embeddings import REPOSITORY, Embedder
from tests.onnx.support import assert_agrees, digest, overhead
from tests.processes import ROOT

SENTENCES = [f"Report {number} is {'very ' * (number % 7)}late." for number in range(32)]
DIGESTS = {"model": "32ca37bfa0d80664", "model_quantized": "e549e462481249de"}


@pytest.mark.parametrize("name", DIGESTS)
def test_it_agrees_with_onnx_runtime_and_every_device(name):
    embed = Embedder(file := f"onnx/{name}.onnx")
    feed = embed.feed(SENTENCES[:4])
    assert digest(embed.session.run(None, feed)) == DIGESTS[name]
    assert overhead(embed.session) <= 1.2
    assert_agrees(onnx.load(hf_hub_download(REPOSITORY, file)), feed)


def test_an_embedding_is_the_same_alone_in_a_batch_and_padded():
    embed = Embedder()
    alone, padded = embed(SENTENCES[9:10])[0], embed(SENTENCES[9:10], length=512)[0]
    assert alone.tobytes() == embed(SENTENCES)[9].tobytes() == padded.tobytes()
    assert np.isclose(alone @ alone, 1)


def test_the_readmes_command_gives_its_digest(capsys):
    command, _, line = Path(ROOT, "README.md").read_text().split("$ acl-py ")[1].splitlines()[:3]
    run, _, *flags = command.partition("--device")[0].split()
    assert main([run, hf_hub_download(REPOSITORY, "onnx/model.onnx"), *flags]) == 0
    assert capsys.readouterr().out.splitlines()[1].split()[0] == line.split()[0]
