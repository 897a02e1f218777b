"""Top-p sampling. The same code runs on NumPy's arrays and on Tensors."""

from typing import Any


def sample(logits: Any, uniform: Any, p: float = 0.9, temperature: float = 0.8) -> Any:
    """For each row, a token from among the likeliest, whose chances first add up to `p`."""
    xp = logits.__array_namespace__()
    order = xp.argsort(-logits, axis=-1, stable=True)
    ranked = xp.take_along_axis(logits, order, axis=-1) / temperature
    chances = xp.exp(ranked - ranked[:, :1])
    chances /= chances.sum(axis=-1, keepdims=True)
    chances[chances.cumsum(axis=-1) - chances >= p] = 0
    totals = chances.cumsum(axis=-1)
    ranks = (totals > uniform[:, None] * totals[:, -1:]).argmax(axis=-1)
    return order[xp.arange(len(order), device=order.device), ranks]
