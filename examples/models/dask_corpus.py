"""A corpus spread over one Dask worker and over four, in other batches, gives one digest.

Run `python -m examples.models.dask_corpus`. Needs `pip install "dask[distributed]"` too.
"""

import hashlib
from collections.abc import Sequence

import numpy as np
from distributed import Client, LocalCluster

from examples.models.embeddings import Embedder


def digest(embed: Embedder, corpus: Sequence[str], workers: int, batch: int) -> str:
    cluster = LocalCluster(
        n_workers=workers, threads_per_worker=1, memory_limit=0, dashboard_address=None
    )
    with cluster, Client(cluster) as client:
        everywhere = client.scatter(embed, broadcast=True)  # each worker opens the model once
        batches = [corpus[at : at + batch] for at in range(0, len(corpus), batch)]
        parts = client.gather([client.submit(Embedder.__call__, everywhere, b) for b in batches])
    return hashlib.sha256(np.concatenate(parts).tobytes()).hexdigest()[:16]


if __name__ == "__main__":
    corpus = [f"Report {number} is {'very ' * (number % 7)}late." for number in range(48)]
    embed = Embedder()
    one, four = digest(embed, corpus, 1, 48), digest(embed, corpus, 4, 5)
    print(f"{one}  one worker\n{four}  four workers")
    assert one == four
