"""Draw a million samples from a discrete distribution, and count them, on the device.

A uniform number falls between two steps of the cumulative distribution; its position is a sample.
"""

import numpy as np

import acl_py as acl

OUTCOMES, SAMPLES = 1000, 1_000_000

random = np.random.default_rng(0)
weights = random.gamma(0.5, size=OUTCOMES)
weights[::10] = 0  # these must never be drawn
cdf = np.cumsum(weights)
cdf /= cdf[-1]
uniform = random.random(SAMPLES)

samples = acl.search_sorted(cdf, acl.Tensor.from_numpy(uniform), right=True)
counts = acl.scatter(np.zeros(OUTCOMES, np.int32), samples[:, None], 1, reduction="add").numpy()

assert np.array_equal(samples.numpy(), np.searchsorted(cdf, uniform, side="right"))
assert counts.sum() == SAMPLES
assert not counts[::10].any()
error = np.abs(counts / SAMPLES - weights / weights.sum()).max()
print(f"{SAMPLES:,} samples on {samples.device.name}; largest error in a frequency: {error:.5f}")
