"""Small copies of real networks: near ONNX Runtime, and the same bits on every device and batch."""

import functools

import numpy as np
import onnx
import pytest

from acl_py.onnx import Session, Verdict, check
from examples.models.generate_text import generate, no_past
from tests.onnx.support import MODELS, assert_agrees, digest, overhead

pytestmark = pytest.mark.slow

FOLDER = MODELS / "networks"
DIGESTS = {
    "bert.dynamo": "b7d12c708970e9bc",
    "bert.int8": "417adabf66e62f54",
    "bert.torchscript": "6abfd22d5849cb9d",
    "dinov2.dynamo": "d52ddff696097e57",
    "dinov2.torchscript": "00a64184f12ba381",
    "gpt2.dynamo": "6eafa4102fb8a375",
    "gpt2.torchscript": "6eafa4102fb8a375",
    "mobilenet.dynamo": "6e559c5705325223",
    "mobilenet.qdq": "db98fb59650ddfff",
    "mobilenet.qoperator": "93bbd3149370ee9b",
    "mobilenet.torchscript": "51d08e1a300c91c0",
    "resnet.dynamo": "03bf46bddd267f82",
    "resnet.torchscript": "a47de559f2790358",
    "vits.torchscript": "b7a01c02947e80cd",
}
NAMES = sorted(path.stem for path in FOLDER.glob("*.onnx"))


@functools.cache
def session(name):
    return Session(FOLDER / f"{name}.onnx")


def feed(name, noise=0.6):
    random, family = np.random.RandomState(0), name.partition(".")[0]
    ids = random.randint(0, 50, (3, 11))
    return {
        "bert": {"input_ids": ids, "attention_mask": np.tri(3, 11, 8, "int64")},
        "gpt2": {"input_ids": ids, "past": random.rand(4, 3, 2, 6, 8).astype("float32")},
        "vits": {"input_ids": ids[:1], "noise": np.array(noise, "float32")},
    }.get(family, {"pixel_values": random.rand(3, 3, 32, 32).astype("float32")})


@pytest.mark.parametrize("name", NAMES)
def test_its_digest_is_that_of_every_device(name):
    assert {digest(session(name).run(None, feed(name))) for _ in range(3)} == {DIGESTS[name]}
    assert overhead(session(name)) <= 1.2


@pytest.mark.parametrize("name", NAMES)
def test_it_agrees_with_onnx_runtime(name):
    assert_agrees(onnx.load(FOLDER / f"{name}.onnx"), feed(name, noise=0))


# Dynamic quantisation takes its scale from the whole batch.
@pytest.mark.parametrize(
    "name", [n for n in NAMES if not n.startswith(("gpt2", "vits", "bert.int8"))]
)
def test_a_row_has_the_bits_that_it_has_alone(name):
    (together,) = session(name).run(None, inputs := feed(name))
    first = np.s_[:1, :9] if "bert" in name else np.s_[:1]  # without its padding
    (alone,) = session(name).run(None, {key: each[first] for key, each in inputs.items()})
    assert alone.tobytes() == together[first].tobytes()


@pytest.mark.parametrize("name", ["gpt2.torchscript", "gpt2.dynamo"])
def test_a_step_has_the_bits_of_its_place_in_a_whole_pass(name):
    decoder = session(name)
    steps = np.stack([*generate(decoder, [7, 8, 9], 5)])
    ids = np.array([[7, 8, 9, *steps.argmax(1)[:-1]]])
    whole, _ = decoder.run(None, {"input_ids": ids, "past": no_past(decoder)})
    assert whole[0, 2:].numpy().tobytes() == steps.tobytes()


def test_another_seed_gives_another_voice():
    other = Session(FOLDER / "vits.torchscript.onnx", seed=1)
    assert digest(other.run(None, feed("vits"))) != DIGESTS["vits.torchscript"]


@pytest.mark.parametrize("name", NAMES)
def test_acl_has_a_verdict_on_every_node(name):
    shapes = {each: array.shape for each, array in feed(name).items()}
    report = check(FOLDER / f"{name}.onnx", profile="acl", shapes=shapes)
    assert not {node.verdict for node in report.nodes} & {Verdict.DEFERRED, Verdict.NOT_CHECKED}
