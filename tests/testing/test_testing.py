"""The fuzzer itself, mostly on the guide's kernel, which has a single small program."""

import ast
import itertools
import json
import sys
from collections import Counter
from pathlib import Path

import attrs
import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from hypothesis.stateful import run_state_machine_as_test

import acl_py as acl
from acl_py import testing
from acl_py.cli import main
from acl_py.dtypes import ALL
from acl_py.kernels.core.kernel import KERNELS
from acl_py.testing import Case, Failure, check_case, check_config, check_kernel
from acl_py.testing.generate.cases import Target
from acl_py.testing.generate.combinations import in_covering_order, space_of
from acl_py.testing.generate.schedule import FIRST_BATCH, BatchSchedule
from acl_py.testing.generate.search import sample, search
from acl_py.testing.signature import affordable, listed_values

OPERATORS = pytest.mark.parametrize("kernel", KERNELS.values(), ids=list(KERNELS))
ONE_PROGRAM = {"dtypes": ["float32"], "examples": 300, "near_misses": 0}


def faulty(roll, **members):
    return type("Faulty", (roll.RollKernel,), members)


def idle_when_large(roll):
    """A rotation that does nothing if there are 20 elements or more."""

    def plan(job, plan):
        if job.config.dst.size < 20:
            roll.plan_rotation(job, plan)

    return faulty(roll, variants=(attrs.evolve(roll.VARIANTS[0], plan=plan), roll.VARIANTS[1]))


def test_the_example_imports_only_public_names(loaded):
    tree = ast.parse(Path(loaded.__file__).read_text())
    imports = [n for n in ast.walk(tree) if isinstance(n, ast.ImportFrom) and "acl_py" in n.module]
    assert {node.module for node in imports} == {"acl_py", "acl_py.kernels", "acl_py.validate"}
    for node in imports:
        assert {each.name for each in node.names} <= set(sys.modules[node.module].__all__)


def test_a_failure_is_shrunk_saved_and_replayed(roll, tmp_path, capsys, monkeypatch):
    kernel, path = idle_when_large(roll), tmp_path / "case.json"
    with pytest.raises(Failure) as caught:
        check_kernel(kernel, **ONE_PROGRAM)
    failure = caught.value
    assert (failure.property, failure.case.variant) in {
        ("equals-reference", "rotation"),
        ("equals-reference", None),
    }
    assert 20 <= failure.case.config.src.size < 30
    assert not failure.case.data["src"].any()
    failure.save(path)
    assert acl.Config.from_dict(json.loads(path.read_text())) == failure.case.config
    assert main(["fuzz", "--replay", str(path)]) == 0
    monkeypatch.setitem(KERNELS, "roll", kernel)
    assert main(["fuzz", "--replay", str(path)]) == 1
    assert "equals-reference" in capsys.readouterr().out


def no_long_shift(scope):
    """Refuses only calls that `build` never makes, so that a near miss has to find one."""
    long = type(scope["shift"]) is int and scope["shift"] > 1000
    return scope["dst"].dtype == scope["src"].dtype and not long


@pytest.mark.parametrize(
    ("rule", "verdict", "breaks"),
    [
        (1, lambda scope: True, "accepts-meaningless"),
        (1, lambda scope: scope["dst"].sizes == scope["src"].sizes, "validate-raises"),
        (1, lambda scope: scope["dst"].shape == scope["src"].shape, "hiding-"),
        pytest.param(2, no_long_shift, "needlessly-strict", marks=pytest.mark.long),
    ],
)
def test_a_wrong_rule_is_caught(roll, monkeypatch, rule, verdict, breaks):
    monkeypatch.setattr(roll.RollConfig.rules[rule].condition, "evaluate", verdict)
    with pytest.raises(Failure, match=f"^{breaks}"):
        check_kernel(roll.RollKernel, examples=0, near_misses=5000)


def test_a_configure_that_refuses_by_other_rules_is_caught(roll):
    def from_config(cls, config, device):
        config.replace(shift=None).validate().raise_if_error()

    with pytest.raises(Failure, match=r"^configure-agrees"):
        check_kernel(faulty(roll, from_config=classmethod(from_config)), examples=0, near_misses=50)


def test_a_run_op_that_forgets_a_deferred_rule_is_caught(roll):
    infos = acl.TensorInfo((3,), "float32"), acl.TensorInfo((4,), "float32")
    case = Case(roll.RollConfig(*infos, shift=1), {"src": np.ones(3, "f4")}, hidden=(("src", 0),))
    assert check_case(case).outcomes == {"refused": 1}
    with pytest.raises(Failure, match=r"^run-agrees"):
        check_case(case, kernel=faulty(roll, run_op=lambda self, *tensors: None))


@pytest.mark.slow
def test_a_wrong_uncut_axis_is_caught(roll):
    with pytest.raises(Failure) as caught:
        check_kernel(faulty(roll, uncut_axes=staticmethod(lambda config: ())), **ONE_PROGRAM)
    case = caught.value.case
    assert case.window is not None or case.parts > 1 or caught.value.property == "row-alone"


def test_restrictions_hold_and_a_seed_repeats(roll):
    seen = []

    def plan(job, plan):
        seen.append(job)
        roll.plan_pieces(job, plan)

    kernel = faulty(roll, variants=(roll.VARIANTS[0], attrs.evolve(roll.VARIANTS[1], plan=plan)))
    options = {"variant": "general", "dtypes": ["int32", "F32"], "attributes": {"axis": 1}}
    options |= {"examples": 30, "max_elements": 100, "where": lambda config: config.shift < 0}
    reports = [check_kernel(kernel, seed=seed, **options) for seed in (1, 1, 2)]
    assert reports[0] == reports[1] != reports[2]
    assert (reports[0].outcomes.total(), list(reports[0].variants)) == (30, ["general"])
    assert {job.config.src.dtype.name for job in seen} == {"int32", "float32"}
    assert all(c.axis == 1 and c.shift < 0 and c.src.size <= 100 for c in (j.config for j in seen))
    check_kernel(kernel, examples=1, variant="general", dtypes=["int32"], wide=True, local_size=7)
    assert (seen[-1].wide, seen[-1].group) == (True, 7)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"variant": "fast"}, "has rotation, general"),
        ({"attributes": {"step": 1}}, "has shift, axis"),
        ({"attributes": {"shift": "left"}}, "shift is an integer"),
        pytest.param(
            {"variant": "rotation", "attributes": {"axis": 1}},
            "no accepted configuration",
            marks=pytest.mark.long,
        ),
        ({"dtypes": []}, "dtypes is empty"),
        ({"examples": 0}, "nothing to check"),
        ({"local_size": 0}, "local_size"),
    ],
)
def test_impossible_restrictions_are_errors(roll, options, message):
    with pytest.raises(ValueError, match=message):
        check_kernel(roll.RollKernel, **{"near_misses": 0} | options)


def test_what_cannot_be_checked_is_an_error(roll):
    example = roll.RollKernel.cases.example
    with pytest.raises(TypeError, match="subclass of Kernel"):
        check_kernel(example)
    with pytest.raises(acl.ValidationError):
        check_config(example.replace(axis=5))
    with pytest.raises(ValueError, match="cannot run"):
        check_config(example.replace(axis=1), variant="rotation")


@pytest.mark.slow
def test_the_state_machine_passes_a_sound_kernel_and_not_a_faulty_one(roll):
    quick = settings(max_examples=12, stateful_step_count=20, report_multiple_bugs=False)
    run_state_machine_as_test(testing.state_machine(roll.RollKernel), settings=quick)
    machine = testing.state_machine(idle_when_large(roll))
    # Hypothesis also draws constants from our source, so even a seeded dozen can miss the fault.
    until_found = settings(quick, max_examples=200, phases=[Phase.generate])
    with pytest.raises(AssertionError, match="elements differ"):
        run_state_machine_as_test(machine, settings=until_found)


@pytest.mark.slow
@OPERATORS
@settings(max_examples=8)
@given(data=st.data())
def test_strategies_and_the_json_form_of_a_case(kernel, data):
    assert len(data.draw(testing.near_misses(kernel)).validate().violations) == 1
    config = data.draw(testing.configs(kernel))
    assert config.validate()
    name, info = next(iter(config.operands.items()))
    case = Case(config, data.draw(testing.operand_data(config)), hidden=((name, 0),)[: info.rank])
    read = Case.from_dict(json.loads(json.dumps(case.to_dict(), allow_nan=False)))
    assert (read.config, read.hidden, list(read.data)) == (config, case.hidden, list(case.data))
    for name, array in case.data.items():
        testing.assert_same_bits(read.data[name], array)


@settings(max_examples=30)
@given(info=testing.tensor_infos(dtype="float32"), data=st.data())
def test_a_guarded_tensor_shows_any_other_byte_changing(info, data):
    values = data.draw(testing.arrays(info.shape, info.dtype))
    guarded = testing.Guarded(info, values)
    testing.assert_same_bits(guarded.tensor.numpy(), values)
    guarded.assert_unchanged()
    whole = guarded._whole.to_pyopencl()
    at = data.draw(st.sampled_from([0, 63, whole.size - 64, whole.size - 1]))
    whole[at : at + 1].set(np.ones(1, "float32"))
    with pytest.raises(AssertionError, match="outside the tensor"):
        guarded.read()


@pytest.mark.parametrize("dtype", ALL[1:], ids=str)
def test_data_is_hostile(dtype):
    random = np.random.default_rng(0)
    values = np.concatenate([testing.hostile(random, (100,), dtype) for _ in range(100)])
    if dtype.kind == "f":
        tiny = np.finfo(dtype).smallest_subnormal
        wanted = [0.0, -0.0, tiny, -tiny, np.inf, -np.inf, np.nan]
    else:
        wanted = [0, np.iinfo(dtype).min, np.iinfo(dtype).max]
    assert {x.tobytes() for x in np.array(wanted, dtype)} <= {x.tobytes() for x in values}


# One for each operation. Activation needs one for each that only floats have, and each integer.
FEWEST_WITH_EVERY_VALUE = {"activation": 9 + 8, "arithmetic": 19, "unary": 21}


@OPERATORS
def test_a_schedule_has_every_value_early_and_no_combination_twice(kernel):
    space = space_of(kernel)
    order = [frozenset(each.items()) for each in in_covering_order(space.combinations, 0)]
    assert len(set(order)) == len(order) == len(space.combinations)
    fewest = FEWEST_WITH_EVERY_VALUE.get(kernel.config_type.op, len(ALL))
    assert frozenset().union(*order[: fewest + 2]) == frozenset().union(*order)
    for config in sample(lambda draw: kernel.cases.build(draw.within(64)), 64, seed=1):
        values = listed_values(config.resolved()).items()
        absent = config.schema().omissible - config.resolved().operands.keys()
        assert any(all(name in absent for name, _ in each - values) for each in order)
        assert all(value in space.values[name] for name, value in values)


def test_an_unaimed_check_has_every_dtype_and_variant_before_it_repeats_one(roll, monkeypatch):
    seen = []

    def note(case, **options):
        seen.append((case.config.src.dtype, case.variant))
        return testing.Report(variants=Counter([case.variant]))

    monkeypatch.setattr("acl_py.testing.check.kernel.check_case", note)
    check_kernel(roll.RollKernel, examples=len(ALL) * FIRST_BATCH, near_misses=0)
    dtypes, variants = zip(*(batch for batch, _ in itertools.groupby(seen)), strict=True)
    assert Counter(dtypes) == Counter(ALL)
    assert variants[:3] == ("rotation", "general", None)


def test_an_opening_batch_shares_its_programs_and_a_later_one_need_not():
    kernel = acl.ConvolutionKernel
    base = Target(kernel, variant="general", max_elements=256)
    schedule = BatchSchedule(base, space_of(kernel).combinations, 0)

    def ranks(step):
        (target,) = schedule.targets(step)
        return {config.src.rank for config in sample(target.config, FIRST_BATCH, seed=0)}

    assert len(ranks(0)) == 1 < len(ranks(1))


def test_a_search_that_has_used_its_time_stops_short(monkeypatch):
    checked = []
    monkeypatch.setattr("time.process_time", lambda: len(checked))
    search(lambda draw: draw.integer(0, 10**6), checked.append, examples=200, seed=0, seconds=20)
    assert 20 < len(checked) < 50


def test_a_failure_that_does_not_repeat_is_still_raised(roll):
    calls = itertools.count()

    def plan(job, plan):
        if next(calls) != 5:
            roll.plan_pieces(job, plan)

    kernel = faulty(roll, variants=(attrs.evolve(roll.VARIANTS[1], plan=plan),))
    with pytest.raises(Failure, match=r"^equals-reference"):
        check_kernel(kernel, variant="general", **ONE_PROGRAM)


@pytest.mark.parametrize(("window", "is_run"), [(9, True), (2**16, False)])
def test_a_window_that_would_exhaust_the_reference_is_not_run(window, is_run):
    src, weight = (acl.TensorInfo((1, 1, size), "float16") for size in (2**17, window))
    for config in (
        acl.ConvolutionKernel.config_type(src, weight, profile="acl"),
        acl.TransposedConvolutionKernel.config_type(src, weight),
        acl.PoolingKernel.config_type(src, kernel_size=window),
    ):
        assert affordable(config) == is_run
