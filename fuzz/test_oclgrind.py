"""The same properties under Debian's Oclgrind, which also sees stray reads and races."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from fuzz.operators import OPERATORS

COSTLY = {
    *("convolution", "quantized_convolution", "transposed_convolution", "batch_norm"),
    *("matmul", "quantized_matmul", "quantize", "dequantize", "scatter_elements", "where"),
    "normalization",
}
OCLGRIND = {
    "OCL_ICD_VENDORS": "/usr/lib/oclgrind/liboclgrind-rt-icd.so",
    "PYOPENCL_NO_CACHE": "1",
    "OCLGRIND_BUILD_OPTIONS": "-cl-opt-disable",
    "OCLGRIND_DATA_RACES": "1",
    "OCLGRIND_LOCAL_MEM_SIZE": "49152",  # as on NVIDIA's GPUs, and what some variants need
}


def simulate(*arguments, **settings):
    assert Path(OCLGRIND["OCL_ICD_VENDORS"]).exists(), "apt-get install oclgrind"
    environment = {name: value for name, value in os.environ.items() if name != "PYOPENCL_CTX"}
    done = subprocess.run(
        [sys.executable, "-m", "fuzz.simulate", *map(str, arguments)],
        cwd=Path(__file__).parents[1],
        env=environment | OCLGRIND | settings,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize(
    "op", [pytest.param(op, marks=[pytest.mark.long] * (op in COSTLY)) for op in OPERATORS]
)
def test_every_variant_is_clean(op, seed):
    simulate("operator", op, seed)


def test_a_sum_into_a_hot_slot_is_clean():
    simulate("hot_slot")


def test_products_of_several_blocks_of_terms_are_clean():
    simulate("long_products")


def test_rows_of_several_tiles_are_clean():
    simulate("long_rows")


def test_attention_is_clean(tmp_path):
    simulate("attention", OCLGRIND_LOG=str(log := tmp_path / "log"))
    assert log.read_text() == ""


@pytest.mark.parametrize(("local_memory", "group"), [(16384, 256), (8192, 256), (1024, 16)])
def test_a_small_device_is_refused_or_right(local_memory, group):
    simulate("limits", OCLGRIND_LOCAL_MEM_SIZE=str(local_memory), OCLGRIND_MAX_WGSIZE=str(group))


@pytest.mark.parametrize(
    ("fault", "report"),
    [("a missing barrier", "data race"), ("a read past the end that is not used", "Invalid read")],
)
def test_the_simulator_is_listening(fault, report):
    assert report in simulate("fault", fault)
