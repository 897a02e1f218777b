"""A step of k-means. The same code runs on NumPy's arrays and on Tensors."""

from typing import Any


def step(points: Any, centres: Any) -> Any:
    """Each centre moves to the mean of the points that are nearest to it, if there are any."""
    xp = points.__array_namespace__()
    distances = (centres * centres).sum(axis=1) - 2 * points @ centres.T
    numbers = xp.arange(len(centres), device=points.device)
    members = (distances.argmin(axis=1) == numbers[:, None]).astype(points.dtype)
    counts = members.sum(axis=1, keepdims=True)
    return xp.where(counts > 0, members @ points / xp.maximum(counts, 1), centres)
