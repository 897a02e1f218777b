"""The combinations of dtypes and attributes that select an operator's programs.

Compiling a program costs as much as fifty cases. So the cases of a batch share one combination,
and the combinations are listed in advance, so that none comes twice before all have come once.
"""

import functools
import itertools
import random
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

from acl_py.dtypes import ALL
from acl_py.kernels.core.job import GROUP, Job
from acl_py.testing.case import Case, Failure
from acl_py.testing.generate.search import sample
from acl_py.testing.signature import (
    MINIMAL_DEVICE,
    KernelType,
    inferable,
    listed_attributes,
    listed_values,
)
from acl_py.validate import Config, Status

# By operand the name of a dtype, and by attribute a value.
Combination: TypeAlias = Mapping[str, object]

# These have code of their own: float16 is emulated, and the rest have nothing wider to work in.
_SPECIAL = {"float16", "float64", "int64", "uint64"}
_DTYPES = [dtype.name for dtype in ALL]


class Space(NamedTuple):
    """What an operator accepts.

    Attributes:
        combinations: Of the fields that select programs, and the dtypes that must follow those.
        values: By field, each dtype or listed value, whether or not it selects a program.
    """

    combinations: list[Combination]
    values: dict[str, list[object]]


def verdict(config: Config) -> Status:
    """`validate`, for a configuration that is not a case yet."""
    try:
        return config.validate()
    except Exception as error:
        raise Failure.of(error, "validate", Case(config)) from error


def accepted_build(config: Config) -> Config:
    """What an operator's `cases.build` made, if it is accepted as it should be."""
    if not (status := verdict(config)):
        raise Failure("builds-accepted", f"cases.build made this:\n{status}", Case(config))
    return config


def combined(config: Config, combination: Combination) -> Config:
    """The same shapes with other dtypes and attributes. An inferred output stays inferred."""
    changes: dict[str, Any] = {n: v for n, v in combination.items() if n in config.attributes}
    for name, info in config.operands.items():
        if name in combination and info.dtype.name != combination[name]:
            dtype: Any = combination[name]
            changes[name] = info.replace(dtype=dtype)
    return config.replace(**changes) if changes else config


def space_of(kernel: KernelType) -> Space:
    return _space(kernel, kernel.cases, kernel.variants)  # type: ignore[arg-type]


@functools.cache
def _space(kernel: KernelType, *_: object) -> Space:
    """All that changes of one dtype or attribute at a time can reach from some built calls."""
    built = sample(lambda draw: accepted_build(kernel.cases.build(draw.within(2**6))), 18, seed=0)
    starts = [each.resolved() for each in (kernel.cases.example, *built)]
    pinned, free, values = {next(iter(starts[0].operands))}, set(), set()
    for start in starts[:6]:
        usual = macros_of(kernel, start)
        for name, value in _single_changes(start):
            changed = combined(start, {name: value})
            if name not in pinned and macros_of(kernel, changed) not in (usual, None):
                pinned.add(name)
            if verdict(changed):
                free.add(name)
                values.add((name, value))
    pinned |= {name for start in starts for name in start.operands} - free

    found: dict[frozenset[tuple[str, object]], Combination] = {}
    waiting: list[tuple[Config, Combination]] = [(start, {}) for start in starts]
    seen = {each for start in starts for each in listed_values(start).items()}
    for config, changes in waiting:  # it grows
        fields = {**listed_values(config), **changes}
        combination = {name: value for name, value in fields.items() if name in pinned}
        if (key := frozenset(combination.items())) in found:
            continue
        if verdict(config := combined(config, changes)):
            found[key] = combination
            values.update(fields.items())
            for name, value in _single_changes(config):
                if name in pinned:
                    alike = [
                        n for n in config.operands if n in pinned and fields[n] == fields.get(name)
                    ]
                    waiting += [(config, {name: value}), (config, dict.fromkeys(alike, value))]
                elif name in config.attributes:  # it may change the dtype of an output
                    bare = config.replace(**{name: value}, **dict.fromkeys(inferable(config)))
                    waiting.append((bare.resolved(), {}))
            for a, b in itertools.combinations(config.operands, 2):  # such as a zero point
                if fields[a] == fields[b]:
                    shared = (each for each in _DTYPES if {(a, each), (b, each)} <= seen)
                    waiting += [(config, {a: each, b: each}) for each in shared]
    operands = starts[0].schema().operands
    choices = dict.fromkeys(operands, _DTYPES) | listed_attributes(starts[0])
    listed = {
        name: [v for v in each if v not in _DTYPES or (name, v) in values]
        for name, each in choices.items()
    }
    # A call may leave out an operand of its combination, so one that only lacks some is a repeat.
    repeats = {a for a in found for b in found if a < b and all(n in operands for n, _ in b - a)}
    return Space([found[key] for key in found if key not in repeats], listed)


def in_covering_order(combinations: Sequence[Combination], seed: object) -> list[Combination]:
    """First a few that have every value between them, then the special dtypes, then the rest."""
    left = random.Random(str(seed)).sample(combinations, len(combinations))
    ordered: list[Combination] = []
    used: Counter[tuple[str, object]] = Counter()

    def urgency(combination: Combination) -> tuple[int, bool, int]:
        uses = [used[each] for each in combination.items()]
        special = all(value in _SPECIAL for value in combination.values() if value in _DTYPES)
        return uses.count(0), special, -sum(uses)

    while left:
        left.remove(best := max(left, key=urgency))
        ordered.append(best)
        used.update(best.items())
    return ordered


def _single_changes(config: Config) -> Iterator[tuple[str, object]]:
    options = dict.fromkeys(config.operands, _DTYPES) | listed_attributes(config)
    now = listed_values(config)
    return ((n, v) for n, each in options.items() for v in each if n not in now or now[n] != v)


def macros_of(kernel: KernelType, config: Config) -> object:
    """Equal for two resolved configurations if they select the same programs."""
    steps: list[Any] = [*kernel.variants, *kernel.preludes, *filter(None, [kernel.guard])]
    job = Job(config, MINIMAL_DEVICE, False, GROUP)
    try:
        return [program.macros(job) for step in steps for program in step.programs]
    except Exception:  # a program's macros may assume that the rules hold
        return None
