"""What test_oclgrind.py runs in a process whose only device is the simulator."""

import functools
import sys

import attrs
import numpy as np
import pytest
from hypothesis import assume

import acl_py as acl
from acl_py.kernels import Plan
from acl_py.kernels.core.selector import has_work
from acl_py.testing import Case, Failure, check_case, check_config, check_kernel
from acl_py.testing.generate.cases import Target
from acl_py.testing.generate.combinations import space_of
from acl_py.testing.generate.search import sample
from acl_py.testing.generate.values import data_for
from acl_py.testing.signature import answer, job_of
from fuzz.faults import SIMULATED_FAULTS
from fuzz.operators import OPERATORS
from tests.graph.support import Builder, kernels

# A variant gets cases until it has had this many, or has launched this many work-items.
CASES, WORK_ITEMS = 8, 6000
# A product's work-group takes the simulator seconds. So its cases are also bounded by their
# estimated time, and its variants for GPUs get fewer work-items.
PRODUCT_SECONDS, TILE_ITEMS = 14e-6, 500


def _scatter(**attributes):
    shapes = {"float32": (40,), "int32": (40, 1)}
    infos = (acl.TensorInfo(shape, dtype) for dtype, shape in shapes.items())
    return acl.ScatterKernel.config_type(*infos, acl.TensorInfo((9,), "float32"), **attributes)


# For variants that cannot run their operator's example.
_LOCAL_MEMORY_USERS = {
    acl.ScatterKernel: [_scatter(reduction="add", ordered=False), _scatter(reduction="max")],
    acl.ShuffleChannelsKernel: [
        acl.ShuffleChannelsKernel.config_type(acl.TensorInfo((2, 70), "float32"), group=7)
    ],
}


def check_operator(op, seed):
    kernel, device = OPERATORS[op], acl.Device.default()
    launched = count_work_items()
    # Programs and plans have branches for each kind of device, and the simulator can run both.
    # Small tasks can race.
    pytest.MonkeyPatch().setattr("acl_py.kernels.core.plan._TASK_ITEMS", 16)
    for kind, units in (("gpu", 1), ("cpu", 3)):
        device._info = attrs.evolve(device.info, kind=kind, compute_units=units)
        for variant in (each for each in kernel.variants if each.suits in ("any", kind)):
            where = functools.partial(is_quick, variant, device.info)
            target = Target(kernel, {}, where, variant.name, max_elements=1500, device=device.info)
            items = TILE_ITEMS if is_product(variant) and variant.suits == "gpu" else WORK_ITEMS
            ran = 0
            launched.clear()
            for case in cases(target, seed):
                ran += check_case(case).outcomes["ran"]
                if ran and (ran == CASES or sum(launched) >= items):
                    break
            assert ran, f"no case ran on {variant.name}"


def cases(target, seed):
    """They share their programs. The first, which may be the only one, fills several groups."""

    def large_case(draw):
        fixed = draw.choice(space_of(target.kernel).combinations)
        large = attrs.evolve(target, fixed=fixed, where=lambda c: is_large(c) and target.where(c))
        case = large.case(draw)
        assume(not isinstance(answer(target.kernel, case.config, case.data), IndexError))
        return fixed, case

    ((fixed, first),) = sample(large_case, 1, seed=(seed, target.variant), attempts=20_000)
    yield first
    yield from sample(attrs.evolve(target, fixed=fixed).case, 2 * CASES, seed=seed)


def is_product(variant):
    return variant.programs[0].path.parent.name == "product"


def is_quick(variant, device, config):
    job = job_of(config, device)
    if config.op == "sort" and variant.name == "radix":  # it starts work-groups for each row
        return config.src.size <= 3 * config.src.sizes[config.axis]
    return not (is_product(variant) and has_work(job)) or variant.cost(job) <= PRODUCT_SECONDS


def is_large(config):
    return (
        config.schema().first_output(config).size
        and next(iter(config.operands.values())).size > 300
    )


def count_work_items():
    sizes, launch = [], Plan.launch

    def counting(plan, program, kernel, items, *arguments, **options):
        sizes.append(np.prod(items))
        launch(plan, program, kernel, items, *arguments, **options)

    Plan.launch = counting
    return sizes


def check_hot_slot():
    """Drawn indices are seldom equal enough for scatter's `hot_slot` to run all of its kernels."""
    random = np.random.default_rng(0)
    for block in ((), (3,), (4,)):
        data = {
            "updates": random.standard_normal((300, *block), "float32"),
            "indices": np.maximum(random.integers(-8, 4, (300, 1), "int32"), 0),
            "dst": np.full((3, *block), 30, "float32"),
        }
        infos = map(acl.TensorInfo.of, data.values())
        config = acl.ScatterKernel.config_type(*infos, reduction="add", ordered=False)
        assert check_case(Case(config, data, variant="hot_slot")).variants["hot_slot"] == 1


def check_long_products():
    """Drawn tiles have one block of terms. Several are added in one launch, or by a second."""
    device, launched = acl.Device.default(), count_work_items()
    device._info = attrs.evolve(device.info, kind="gpu", compute_units=1)
    for depth, launches in ((300, 1), (520, 2)):
        launched.clear()
        infos = (acl.TensorInfo(shape, "float32") for shape in ((3, depth), (depth, 5)))
        check_config(acl.MatMulKernel.config_type(*infos), variant="small_tiles")
        assert len(launched) == launches


def check_long_rows():
    """Drawn rows have one tile or chunk, and their products no words between a row's ends."""
    device = acl.Device.default()
    device._info = attrs.evolve(device.info, kind="gpu", compute_units=1)
    row, lhs, rhs = (
        acl.TensorInfo(*each) for each in (((4097,), "F32"), ((3, 261), "U8"), ((261, 5), "S8"))
    )
    check_config(acl.SoftmaxKernel.config_type(row), variant="long_rows")
    check_config(acl.ScanKernel.config_type(acl.TensorInfo((16_385,), "F32")), variant="one_pass")
    check_config(acl.QuantizedMatMulKernel.config_type(lhs, rhs), variant="small_tiles")


def check_attention():
    """It is no operator of its own, so no case is drawn for it."""
    device, graph, random = acl.Device.default(), Builder(), np.random.default_rng(0)
    device._info = attrs.evolve(device.info, kind="gpu", compute_units=1)
    shapes = (9, 33), (33, 130), (9, 130), (130, 3)
    queries, keys, mask, values = (graph.input(random.random(s, np.float32)) for s in shapes)
    scores = graph.call(acl.ArithmeticKernel, graph.call(acl.MatMulKernel, queries, keys), mask)
    result = graph.call(acl.MatMulKernel, graph.call(acl.SoftmaxKernel, scores), values)
    assert kernels(graph, result) == ["attention"]


def check_limits():
    """On a small device, each variant that its rules allow runs, and so does the selector."""
    device = acl.Device.default()
    device._info = attrs.evolve(device.info, kind="gpu")
    for kernel in OPERATORS.values():
        for config in (kernel.cases.example, *_LOCAL_MEMORY_USERS.get(kernel, ())):
            check_case(Case(config, data_for(kernel, config, np.random.default_rng(0))))


def check_fault(name):
    fault = SIMULATED_FAULTS[name]
    fault.plant(pytest.MonkeyPatch())
    with pytest.raises(Failure) as caught:
        check_kernel(fault.kernel, examples=40, max_elements=64, **fault.restrictions)
    assert caught.value.property == fault.breaks, caught.value
    print(caught.value)


if __name__ == "__main__":
    assert acl.Device.default().info.simulator
    globals()[f"check_{sys.argv[1]}"](*sys.argv[2:])
