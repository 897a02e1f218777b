"""Greedy text from DistilGPT-2, with its key-value cache on the device.

python export.py distilbert/distilgpt2 distilgpt2.onnx
python generate_text.py distilgpt2.onnx "The capital of France is"

Needs `pip install "tokenizers<1"`.
"""

import sys
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

import acl_py as acl
from acl_py.onnx import Session


def no_past(session: Session) -> acl.Tensor:
    layers, _, heads, _, size = session.get_inputs()[1].shape
    shape: Any = (layers, 1, heads, 0, size)
    return acl.Tensor.empty(acl.TensorInfo(shape, "float32"), device=session.device)


def generate(session: Session, tokens: Sequence[int], count: int) -> Iterator[NDArray[Any]]:
    """The logits from which each token is chosen."""
    past = no_past(session)
    for _ in range(count):
        logits, past = session.run(None, {"input_ids": np.array([tokens]), "past": past})
        yield (last := logits[0, -1].numpy())
        tokens = [last.argmax()]


if __name__ == "__main__":
    from tokenizers import Tokenizer

    session, tokenizer = Session(sys.argv[1]), Tokenizer.from_pretrained("distilbert/distilgpt2")
    prompt = tokenizer.encode(sys.argv[2]).ids
    steps = np.stack([*generate(session, prompt, 20)])
    tokens = [*prompt, *steps.argmax(1).tolist()]
    print(tokenizer.decode(tokens))
    whole, _ = session.run(None, {"input_ids": np.array([tokens[:-1]]), "past": no_past(session)})
    assert whole[0, -20:].numpy().tobytes() == steps.tobytes()
