"""Record golden cases for whatever an operator's `digests.jsonl` does not cover yet.

    python -m scripts.record_digests [OP ...]

The digests come from the reference. Lines are only ever added. If the reference no longer gives a
digest, this says so and exits 1: released bits must not change, and before a release you may delete
the line. `acl-py selftest` runs the earliest lines of a file, so move the most telling ones up.
"""

import argparse
import itertools
import re
import sys
from collections.abc import Iterator, Mapping
from typing import Any, TypeAlias

import attrs
import numpy as np

from acl_py.kernels.common.exact import DOT_BLOCK
from acl_py.testing import signature
from acl_py.testing.generate.cases import Target
from acl_py.testing.generate.combinations import combined, space_of
from acl_py.testing.generate.search import sample
from acl_py.testing.golden.records import GoldenCase, digests_file, golden_cases, shipped_operators
from acl_py.testing.golden.values import STYLES
from acl_py.testing.signature import KernelType
from acl_py.validate import Config, DeviceInfo

Feature: TypeAlias = tuple[object, ...]

_LARGEST, _ENOUGH = 2**14, 2**9  # elements of an operand
_BUILDS, _TRIES = 1200, 6
_CPU = DeviceInfo("cpu", "", "cpu", 4, 2**30, 2**32, 2**20, 1024, True, True, True)
_GPU = attrs.evolve(_CPU, name="gpu", kind="gpu", compute_units=32, local_memory=48 * 1024)


def features(kernel: KernelType, config: Config) -> set[Feature]:
    """What a case covers. The golden cases are to cover all that any call does."""
    infos = config.operands
    first = next(iter(infos.values()))
    dtype, modes = first.dtype.name, set(_modes(config.to_dict()["attrs"]))
    found: set[Feature] = {
        ("rank", min(first.rank, 5)),
        *modes,
        *(
            (name, infos[name].dtype.name if name in infos else None)
            for name in config.schema().operands
        ),
    }
    for device in (_CPU, _GPU):
        for name in signature.capable(kernel, config, device):
            found |= {("variant", name), ("variant", name, device.kind, dtype == "float32")}
    if first.dtype.kind == "f" and config.device_rules:  # each mode has bits of its own
        found |= {(dtype, *mode) for mode in modes if isinstance(mode[1], str)}
        if first.size >= _ENOUGH // 2:
            found |= {("many", *each) for each in found if each[0] in (dtype, "variant")}
        zeros = {n: np.broadcast_to(np.zeros((), i.dtype), i.sizes) for n, i in infos.items()}
        tails = kernel.cases.zero_terms(config, zeros)
        if any(infos[name].sizes[tail.axis] > 2 * DOT_BLOCK for name, tail in tails.items()):
            found |= {("long", *each) for each in found if each[0] in (dtype, "variant")}
    if dtype == "float32":
        for name, info in infos.items():
            long = [axis for axis in (-1, -2, -3)[: info.rank] if info.sizes[axis] > DOT_BLOCK]
            found |= {("long", name, axis) for axis in long}
    return found


def _modes(attributes: Mapping[str, Any], within: str = "") -> Iterator[tuple[str, object]]:
    for name, value in attributes.items():
        if isinstance(value, Mapping):
            yield from _modes(value, f"{name}.")
        elif isinstance(value, bool | None) or (
            isinstance(value, str) and value not in ("nan", "inf", "-inf")
        ):
            yield within + name, value


def _candidates(kernel: KernelType) -> list[Config]:
    """Dense calls in every combination, and others for each variant that runs none of those."""

    def usable(config: Config) -> bool:
        return bool(config.validate()) and all(
            0 < info.size <= _LARGEST and info.layout is not None
            for info in config.resolved().operands.values()
        )

    built = sample(lambda draw: kernel.cases.build(draw.within(_LARGEST // 2)), _BUILDS, seed=0)
    built = sorted(filter(usable, built), key=_merit, reverse=True)
    reached = {
        name for c in built for d in (_CPU, _GPU) for name in signature.capable(kernel, c, d)
    }
    for variant in (each for each in kernel.variants if each.name not in reached):
        device = _CPU if variant.suits == "cpu" else _GPU
        target = Target(kernel, variant=variant.name, max_elements=_LARGEST, device=device)
        built[:0] = filter(usable, sample(target.config, 30, seed=0))
    found = built.copy()
    shapes = itertools.cycle(built[: max(len(built) // 4, 40)])
    for combination in space_of(kernel).combinations:
        tries = 60 if "float32" in combination.values() else 15
        found += filter(usable, (combined(next(shapes), combination) for _ in range(tries)))
    return list(dict.fromkeys(config.resolved() for config in found))


def _merit(config: Config) -> tuple[int, int]:
    """Enough elements read and written to show a fault, and beyond that few."""
    sizes = [info.size for info in config.resolved().operands.values()]
    second = min(sizes[1], 16) if len(sizes) > 2 else 16
    return min(sizes[0], _ENOUGH) * second * min(sizes[-1], 64) // 16, -sum(sizes)


def _constraints(kernel: KernelType, config: Config) -> dict[str, dict[str, Any]]:
    """What the operator's `cases.data` usually makes of each operand, in `golden_values`' terms."""
    read = GoldenCase(config, {}).arrays("ordinary")
    zeros = {name: np.zeros(info.sizes, info.dtype) for name, info in config.operands.items()}
    negative = {n: -abs(a) if a.dtype.kind == "f" else a for n, a in read.items()}
    found: dict[str, dict[str, Any]] = {}
    longest = max(info.size for info in config.operands.values())
    with np.errstate(all="ignore"):
        made = [
            [kernel.cases.data(config, zeros | given, np.random.default_rng(n)) for n in range(15)]
            for given in ({}, negative)
        ]
        for name, info in signature.read_of(kernel, config.operands).items():
            from_zeros, shaped = ([np.asarray(m[name]) for m in each if name in m] for each in made)
            whole = [a for a in from_zeros if np.all((a >= 0) & (a <= longest) & (a % 1 == 0))]
            rising = [
                a.ndim and a.shape[-1] > 1 and np.all(a[..., 1:] >= a[..., :-1]) for a in shaped
            ]
            if info.dtype.kind != "b" and len(whole) > 1 and any(a.any() for a in from_zeros):
                low, highs = min(int(a.min()) for a in whole), sorted(int(a.max()) for a in whole)
                high = highs[len(highs) * 2 // 3]  # the highest are often near misses
                if low < high or info.dtype.kind != "f":
                    found[name] = {"between": [low, high]}
                    continue
            if sum(map(bool, rising)) > 9:
                found[name] = {"sorted": True}
            elif info.dtype.kind == "f" and sum(bool(np.all(a >= 0)) for a in shaped) > 7:
                found[name] = {"positive": True}
    return found


def _recorded(kernel: KernelType, config: Config) -> tuple[int, GoldenCase]:
    """With how many different numbers it gives on ordinary values, which is 0 if it raises."""
    case = GoldenCase(config, _constraints(kernel, config))
    if isinstance(answer := case.answer(STYLES[0]), Exception):
        return 0, case
    digests = {style: digest for style in STYLES if (digest := case.digest(case.answer(style)))}
    output = next(iter(answer.values()))
    variety = len(np.unique(output[np.isfinite(output)]))
    return min(variety, 32), attrs.evolve(case, digests=digests)


def missing_cases(kernel: KernelType, existing: list[GoldenCase]) -> Iterator[GoldenCase]:
    """Few cases that cover the rest, with float32 first."""
    covered: set[Feature] = set().union(*(features(kernel, case.config) for case in existing))
    left = {config: features(kernel, config) for config in _candidates(kernel)}
    merits = {config: _merit(config) for config in left}
    ranks = {
        config: (
            next(iter(config.operands.values())).dtype == np.float32,
            not re.search(r"\b(nan|inf)\b", repr(config.attributes)),  # it may hide the rest
            merits[config][0] >= 4 * _ENOUGH,
        )
        for config in left
    }

    def worth(config: Config) -> tuple[object, ...]:
        return ranks[config], len(left[config]), merits[config]

    while left := {config: new for config, each in left.items() if (new := each - covered)}:
        best = sorted(left, key=worth, reverse=True)[:_TRIES]
        tried = [_recorded(kernel, each) for each in best if ranks[each] == ranks[best[0]]]
        variety, case = max(tried, key=lambda pair: pair[0])
        if variety:
            covered |= left[case.config]
            yield case
        else:
            for _, case in tried:
                del left[case.config]


def changed_digests(kernel: KernelType) -> list[str]:
    """A line for each digest that the reference no longer gives."""
    return [
        f"{digests_file(kernel)}: {digest}, on {style} values of {case.config!r}"
        for case in golden_cases(kernel)
        for style, digest in case.digests.items()
        if not case.config.validate() or case.digest(case.answer(style)) != digest
    ]


def main(argv: list[str] | None = None) -> int:
    operators = shipped_operators()
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("ops", nargs="*", metavar="OP", help="by default, all")
    ops, status = parser.parse_args(argv).ops or list(operators), 0
    if unknown := set(ops) - operators.keys():
        parser.error(f"unknown operator {min(unknown)!r}; use one of {', '.join(operators)}")
    for op in ops:
        if changed := changed_digests(kernel := operators[op]):
            print(f"{op}: the reference no longer gives", *changed, sep="\n  ", file=sys.stderr)
            status = 1
            continue
        added = list(missing_cases(kernel, existing := golden_cases(kernel)))
        with digests_file(kernel).open("a", encoding="utf-8") as file:
            file.writelines(case.to_line() for case in added)
        print(f"{op}: {len(existing)} cases kept, {len(added)} added", flush=True)
    return status


if __name__ == "__main__":
    sys.exit(main())
