"""A GraphSAGE layer: each node joins its own features with the mean of its neighbours'."""

from typing import Any

import numpy as np

import acl_py as acl


def layer(features: Any, edges: Any, weights: Any) -> Any:
    sources, targets = edges
    means = acl.zeros_like(features)
    messages = features[sources]
    acl.scatter(means, targets[:, None], messages, reduction="mean", include_self=False, out=means)
    return acl.maximum(features @ weights[0] + means @ weights[1], 0)


def numpy_layer(features: Any, edges: Any, weights: Any) -> Any:
    sources, targets = edges
    means = np.zeros_like(features)
    np.add.at(means, targets, features[sources])
    means /= np.maximum(np.bincount(targets, minlength=len(features)), 1)[:, None]
    return np.maximum(features @ weights[0] + means @ weights[1], 0)
