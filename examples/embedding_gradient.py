"""The gradient of an embedding table, with the same bits on every run and device.

Each token adds its gradient to one row of the table, and common tokens hit one row thousands of
times. Float addition depends on order, so a scatter that uses atomics differs from run to run.
"""

import hashlib

import numpy as np

import acl_py as acl

VOCABULARY, WIDTH, BATCH, LENGTH = 5000, 64, 32, 256

random = np.random.default_rng(0)
frequency = 1 / np.arange(1, VOCABULARY + 1)
tokens = random.choice(VOCABULARY, (BATCH, LENGTH), p=frequency / frequency.sum())
upstream = random.standard_normal((BATCH, LENGTH, WIDTH), np.float32)

updates, indices = acl.Tensor.from_numpy(upstream), acl.Tensor.from_numpy(tokens[..., None])
gradient = acl.Tensor.empty(acl.TensorInfo((VOCABULARY, WIDTH), "float32"))
backward = acl.ScatterKernel.configure(
    updates.info, indices.info, gradient.info, reduction="add", zero_init=True
)

expected = np.zeros((VOCABULARY, WIDTH), np.float32)
np.add.at(expected, tokens, upstream)
for run in range(3):
    backward.run_op(updates, indices, gradient)
    bits = gradient.numpy().tobytes()
    assert bits == expected.tobytes()
    print(f"run {run} on {backward.device.name}: sha256 {hashlib.sha256(bits).hexdigest()[:16]}")
