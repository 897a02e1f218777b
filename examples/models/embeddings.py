"""Sentence embeddings from all-MiniLM-L6-v2, with the same bits in any batch.

Needs `pip install huggingface_hub "tokenizers<1"`, and downloads 90 MB.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from tokenizers import Tokenizer

import acl_py as acl
from acl_py.onnx import Session

REPOSITORY = "Xenova/all-MiniLM-L6-v2"


class Embedder:
    def __init__(self, model: str = "onnx/model.onnx", device: str | None = None) -> None:
        self.session = Session(hf_hub_download(REPOSITORY, model), device=device)
        self.tokenizer = Tokenizer.from_file(hf_hub_download(REPOSITORY, "tokenizer.json"))

    def feed(self, sentences: Sequence[str], length: int | None = None) -> dict[str, Any]:
        """Padded on the right, to the longest or to `length`."""
        self.tokenizer.enable_padding(length=length)
        tokens = self.tokenizer.encode_batch(sentences)
        ids, mask = np.array([[each.ids, each.attention_mask] for each in tokens]).swapaxes(0, 1)
        return {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}

    def __call__(self, sentences: Sequence[str], length: int | None = None) -> NDArray[Any]:
        feed, device = self.feed(sentences, length), self.session.device
        (states,) = self.session.run(None, feed)
        # NumPy's sums would change with the padding, and from one processor to another.
        pooled = acl.sum(np.where(feed["attention_mask"][..., None], states, 0), 1, device=device)
        return np.asarray(acl.normalize(pooled, device=device))


if __name__ == "__main__":
    embed = Embedder()
    sentences = ["A cat sits on the mat.", "The kitten is resting on a rug.", "Shares fell today."]
    together = embed(sentences)
    assert embed(sentences[:1]).tobytes() == together[0].tobytes()
    for sentence, similarity in zip(sentences, together @ together[0], strict=True):
        print(f"{similarity:6.3f}  {sentence}")
