"""The same properties under Debian's Oclgrind, which also sees stray reads and races."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

OCLGRIND = {
    "OCL_ICD_VENDORS": "/usr/lib/oclgrind/liboclgrind-rt-icd.so",
    "PYOPENCL_NO_CACHE": "1",
    "OCLGRIND_BUILD_OPTIONS": "-cl-opt-disable",
    "OCLGRIND_DATA_RACES": "1",
    "OCLGRIND_LOCAL_MEM_SIZE": "49152",  # as on NVIDIA's GPUs, and what some variants need
}


def simulate(*arguments):
    assert Path(OCLGRIND["OCL_ICD_VENDORS"]).exists(), "apt-get install oclgrind"
    environment = {name: value for name, value in os.environ.items() if name != "PYOPENCL_CTX"}
    done = subprocess.run(
        [sys.executable, "-m", "fuzz.simulate", *map(str, arguments)],
        cwd=Path(__file__).parents[1],
        env=environment | OCLGRIND,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_every_variant_is_clean(kernel, seed):
    simulate("operator", kernel.config_type.op, seed)


def test_a_crowded_sum_is_clean():
    simulate("crowd")


@pytest.mark.parametrize(
    ("fault", "report"),
    [("a missing barrier", "data race"), ("a read past the end that is not used", "Invalid read")],
)
def test_the_simulator_is_listening(fault, report):
    assert report in simulate("fault", fault)
