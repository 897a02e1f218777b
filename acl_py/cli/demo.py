"""Validate, configure and run a scatter, and check it against NumPy."""

import argparse

import numpy as np

import acl_py as acl


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--device", help="gpu, cpu or part of a name (default: the best one)")


def run(arguments: argparse.Namespace) -> int:
    count = 100_000
    updates = acl.TensorInfo((count,), "float32")
    indices = acl.TensorInfo((count, 2), "int32")
    dst = acl.TensorInfo((50, 60), "float32", padding=((0, 0), (0, 4)))

    print(f"1. Validate adding {count:,} points into {dst}")
    print(acl.ScatterKernel.validate(updates, indices, dst, reduction="add"))
    print("\n2. Would Arm Compute Library take it?")
    print(acl.ScatterKernel.validate(updates, indices, dst, reduction="add", profile="acl"))

    print("\n3. Configure")
    kernel = acl.ScatterKernel.configure(
        updates, indices, dst, reduction="add", device=arguments.device
    )
    print(kernel.window)
    for name, reason in kernel.explain().reasons.items():
        print(f"  {name}: {reason}")

    print("\n4. Run")
    random = np.random.default_rng(0)
    values = random.standard_normal(count, np.float32)
    where = random.integers(0, dst.sizes, (count, 2), np.int32)
    expected = np.zeros(dst.sizes, np.float32)
    tensors = [
        acl.Tensor.from_numpy(array, info, device=kernel.device)
        for array, info in ((values, updates), (where, indices), (expected, dst))
    ]
    kernel.run_op(*tensors)
    np.add.at(expected, tuple(where.T), values)
    same = tensors[-1].numpy().tobytes() == expected.tobytes()
    print(f"device: {kernel.device.name}\nvariant: {kernel.explain().variant}")
    print(
        "The result equals numpy.add.at, bit for bit."
        if same
        else "The result DIFFERS from NumPy's."
    )
    return 0 if same else 1
