"""What test_oclgrind.py runs in a process whose only device is the simulator."""

import random
import sys

import attrs
import numpy as np
import pytest

import acl_py as acl
from acl_py.kernels import Plan
from acl_py.testing import Case, Failure, check_case, check_kernel
from acl_py.testing.choices import Choices
from acl_py.testing.generation import Theme, accepted_config, device_case
from fuzz.faults import SIMULATED_FAULTS
from fuzz.operators import OPERATORS

# A variant gets cases until it has had this many, or has launched this many work-items.
CASES, WORK_ITEMS = 8, 6000


def check_operator(op, seed):
    kernel, device = OPERATORS[op], acl.Device.default()
    draw, launched = Choices(random.Random(int(seed)).randint), count_work_items()
    # Programs and plans have branches for each kind of device, and the simulator can run both.
    pytest.MonkeyPatch().setattr("acl_py.kernels.plan._TASK_ITEMS", 16)  # so that tasks can race
    for kind, units in (("gpu", 1), ("cpu", 3)):
        device._info = attrs.evolve(device.info, kind=kind, compute_units=units)
        for variant in (each for each in kernel.variants if each.suits in ("any", kind)):
            theme = Theme(variant=variant.name, max_elements=1500)
            first = accepted_config(kernel, theme, draw, device.info)
            theme, ran = theme.narrowed_to(kernel, first, device.info), 0
            launched.clear()
            while not ran or (ran < CASES and sum(launched) < WORK_ITEMS):
                # The first has work for several work-groups, since it may be the only one.
                aim = theme if ran else attrs.evolve(theme, where=is_large)
                case = device_case(kernel, aim, draw, device.info, vary=False)
                ran += check_case(attrs.evolve(case, variant=variant.name)).outcomes["ran"]


def is_large(config):
    return config.dst.size > 0 and next(iter(config.operands.values())).size > 300


def count_work_items():
    sizes, launch = [], Plan.launch

    def counting(plan, program, kernel, items, *arguments, **options):
        sizes.append(items)
        launch(plan, program, kernel, items, *arguments, **options)

    Plan.launch = counting
    return sizes


def check_crowd():
    """Drawn indices are seldom equal enough for scatter's `crowd` to run all of its kernels."""
    random = np.random.default_rng(0)
    for block in ((), (3,), (4,)):
        data = {
            "updates": random.standard_normal((300, *block), "float32"),
            "indices": np.maximum(random.integers(-8, 4, (300, 1), "int32"), 0),
            "dst": np.full((3, *block), 30, "float32"),
        }
        infos = map(acl.TensorInfo.of, data.values())
        config = acl.ScatterKernel.config_type(*infos, reduction="add", ordered=False)
        assert check_case(Case(config, data, variant="crowd")).variants["crowd"] == 1


def check_fault(name):
    fault = SIMULATED_FAULTS[name]
    fault.plant(patch := pytest.MonkeyPatch())
    patch.setattr("acl_py.testing.checks.shrink", lambda failure, *_: failure)  # too slow here
    with pytest.raises(Failure) as caught:
        check_kernel(fault.kernel, examples=40, max_elements=64, **fault.restrictions)
    assert caught.value.property == fault.breaks, caught.value
    print(caught.value)


if __name__ == "__main__":
    assert acl.Device.default().info.simulator
    checks = {"operator": check_operator, "crowd": check_crowd, "fault": check_fault}
    checks[sys.argv[1]](*sys.argv[2:])
