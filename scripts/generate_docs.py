"""Rewrite the generated parts of the docs from the declarations.

Run it as `python scripts/generate_docs.py`. A test fails while a page is stale.
"""

import inspect
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import combinations
from pathlib import Path
from typing import Any

import attrs

from acl_py import Config, TensorInfo, functions
from acl_py._exports import HOMES
from acl_py.dtypes import ALL, FLOATS, INTEGERS, NUMBERS
from acl_py.explorer.snippets import as_python
from acl_py.kernels import Kernel
from acl_py.kernels.core import run_rules
from acl_py.kernels.core.kernel import KERNELS
from acl_py.onnx.mapping import table
from acl_py.onnx.mapping.rules import RULES as NODE_RULES
from acl_py.tensor_info import LAYOUTS
from acl_py.validate import Rule
from acl_py.validate.attributes import Domain
from acl_py.validate.profiles import PROFILES
from acl_py.validate.repair.changes import differences

DOCS = Path(__file__).parent.parent / "docs"
_START, _END = "<!-- generated:start -->\n", "<!-- generated:end -->"
_BLOCK = re.compile(f"{_START}.*?{_END}", re.DOTALL)
_FAMILIES = {"all twelve": ALL, "all but bool": NUMBERS, "integers": INTEGERS, "floats": FLOATS}


def pages() -> dict[Path, str]:
    """What each page with generated tables should hold."""
    ours = {op: kind for op, kind in KERNELS.items() if kind.__module__.startswith("acl_py.")}
    blocks = {DOCS / "operators" / f"{op}.md": _operator(kind) for op, kind in ours.items()}
    blocks[DOCS / "validation.md"] = _common(ours)
    blocks[DOCS / "acl-profile.md"] = _acl_mapping()
    blocks[DOCS / "functions.md"] = _functions()
    blocks[DOCS / "operators" / "README.md"] = _index(ours)
    return {path: _filled(path, "\n\n".join(parts), ours) for path, parts in blocks.items()}


def _filled(path: Path, block: str, kinds: dict[str, type[Kernel[Any]]]) -> str:
    """A page that is missing, or has no words of its own, is all generated."""
    text = path.read_text("utf-8") if path.exists() else f"{_START}{_END}\n"
    if text.startswith(_START) and path.stem in kinds:
        block = f"{_introduction(kinds[path.stem])}\n\n{block}"
    text, count = _BLOCK.subn(lambda found: f"{_START}{block}\n{_END}", text)
    if count != 1:
        raise ValueError(f"{path} needs one pair of markers for its generated tables")
    return text


def _title(kind: type[Kernel[Any]]) -> str:
    return kind.__name__.removesuffix("Kernel")


def _summary(value: object) -> str:
    return " ".join(inspect.cleandoc(value.__doc__ or "").split("\n\n")[0].split())


def _introduction(kind: type[Kernel[Any]]) -> str:
    about = re.sub(r"^    (\w+):", r"- `\1`:", inspect.cleandoc(kind.__doc__ or ""), flags=re.M)
    about = re.sub(r":\n- ", ":\n\n- ", re.sub(r"\n {8}", "\n  ", about))
    return f"# {_title(kind)}\n\n{about}\n\n```python\n{as_python(kind.cases.example)}\n```"


def _index(kinds: dict[str, type[Kernel[Any]]]) -> Iterator[str]:
    yield "# Operators"
    rows = [
        (f"[`{kind.__name__}`]({op}.md)", _summary(kind), ", ".join(kind.config_type.profiles))
        for op, kind in kinds.items()
    ]
    yield _table(("Kernel", "Does", "Profiles"), rows)


def _functions() -> Iterator[str]:
    by_module: dict[str, list[str]] = {}
    for name in sorted(filter(lambda name: hasattr(functions, name), HOMES)):
        by_module.setdefault(getattr(functions, name).__module__, []).append(f"`{name}`")
    rows = [(_summary(sys.modules[home]), ", ".join(by_module[home])) for home in sorted(by_module)]
    yield _table(("Kind", "Functions"), rows)


def _acl_mapping() -> Iterator[str]:
    ops: dict[tuple[tuple[str, ...], tuple[str, ...]], list[str]] = {}
    for op, mapped in table.FUNCTIONS.items():
        if mapped.functions:
            ops.setdefault((mapped.functions, mapped.constant), []).append(op)
    rows = [(", ".join(alike), *map(", ".join, columns)) for columns, alike in ops.items()]
    yield _table(("Operator", "Function", "Constant inputs"), rows)
    lacking = ", ".join(f"{op} ({function})" for op, function in table.UNMODELLED.items())
    yield f"These are not checked, as acl_py lacks them: {lacking}."
    yield "## Rules of nodes"
    yield from _rules(NODE_RULES)


def _table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [heads, ["---"] * len(heads), *rows]
    return "\n".join(
        "| " + " | ".join(c.replace("|", r"\|") for c in line) + " |" for line in lines
    )


def _rules(rules: Sequence[Rule]) -> Iterator[str]:
    def kind(rule: Rule) -> str:
        return rule.basis if rule.severity == "error" else f"warning, {rule.basis}"

    rows = [(f"`{rule.id}`", f"`{rule.statement}`", rule.why, kind(rule)) for rule in rules]
    yield _table(("Rule", "Holds when", "Why", "Basis"), rows)
    if names := dict.fromkeys(line for rule in rules for line in rule.condition.definitions()):
        yield "where " + ", ".join(f"`{line}`" for line in names) + "."


def _common(kinds: dict[str, type[Kernel[Any]]]) -> Iterator[str]:
    yield "## Rules of `run_op`"
    yield from _rules(run_rules.RULES)
    for name, profile in PROFILES.items():
        ops = [op for op, kind in sorted(kinds.items()) if name in kind.config_type.profiles]
        yield f"## Profile `{name}`"
        links = ", ".join(f"[{op}](operators/{op}.md)" for op in ops)
        yield f"{profile.library}. It models {links}, and applies these to each:"
        yield from _rules(profile.rules)


def _operator(kind: type[Kernel[Any]]) -> Iterator[str]:
    config_type, schema = kind.config_type, kind.config_type.schema()
    profiles = [None, *config_type.profiles]
    columns = ["No profile", *(f"`{name}`" for name in config_type.profiles)]
    example = kind.cases.example.resolved()
    examples = [_accepted(kind.cases.example.replace(profile=p)) for p in profiles]

    yield "## Rules"
    yield f"Operands: {', '.join(f'`{name}` ({role})' for name, role in schema.roles.items())}."
    rules = schema.rules(device=True)
    domains = [rule for rule in rules if rule.condition.kind == "domain"]
    if domains:
        rows = [
            (
                f"`{name}`",
                _values(domain, rule),
                "required" if domain.default is attrs.NOTHING else f"`{domain.default!r}`",
                f"`{rule.id}`",
            )
            for (name, domain), rule in zip(schema.attributes.items(), domains, strict=True)
        ]
        yield _table(("Attribute", "Values", "Default", "Rule"), rows)
    yield from _rules([rule for rule in rules if rule not in domains])

    yield "## Dtypes"
    yield _table(
        ["Operand", *columns],
        [[f"`{name}`", *(_dtypes(each, name) for each in examples)] for name in example.operands],
    )
    yield "## Layouts"
    yield "What each makes of one operand of this example, arranged in another way:"
    fields = [*example.operands.items(), *example.attributes.items()]
    yield ", ".join(f"`{name}={value!r}`" for name, value in fields) + "."
    for each in examples:
        if changes := differences(example.replace(**_left_out(each)), each):
            yield f"For `{each.profile}`, " + ", ".join(f"`{c.assignment}`" for c in changes) + "."
    yield _table(
        ["Arrangement", *columns],
        [
            [label, *(_objections(each, change) for each in examples)]
            for label, change in _arrangements(example).items()
        ],
    )
    for name, own in config_type.profiles.items():
        yield f"## Profile `{name}`"
        common = f"[its common rules](../validation.md#profile-{name})"
        yield f"{PROFILES[name].library}. Beside {common}:"
        yield from _rules(own)

    yield "## Variants"
    yield _table(
        ("Variant", "Chosen on", "How it works", "Conditions"),
        [
            (
                f"`{variant.name}`",
                "any device" if variant.suits == "any" else f"{variant.suits.upper()}s",
                variant.summary,
                "; ".join(rule.why or rule.statement for rule in variant.rules) or "none",
            )
            for variant in kind.variants
        ],
    )


def _values(domain: Domain, rule: Rule) -> str:
    if domain.dtypes:  # other rules say which
        return "a dtype" + ", or None" * (None in domain.choices)
    return rule.statement.removeprefix(f"{domain.name} is ")


def _accepted(example: Config) -> Config:
    """The example or its nearest repair: a rule that is broken already would hide its effect."""
    status = example.validate()
    if status.violations and not status.suggest():  # no suggestion leaves an operand out
        return example.replace(**dict.fromkeys(example.schema().omissible)).resolved()
    return (status.suggest()[0] if status.violations else example).resolved()


def _left_out(config: Config) -> dict[str, None]:
    return dict.fromkeys(config.schema().omissible - config.operands.keys())


def _warned(config: Config) -> set[str]:
    return {warning.rule for warning in config.validate().warnings}


def _broken(config: Config) -> set[str]:
    return {violation.rule for violation in config.validate().violations}


def _dtypes(example: Config, operand: str) -> str:
    """The dtypes of `operand` with which some nearby configuration breaks no rule."""
    if operand not in (infos := example.operands):
        return "none"
    twins = [name for name, info in infos.items() if info.dtype == infos[operand].dtype]
    groups = [g for n in range(len(twins)) for g in combinations(twins, n + 1) if operand in g]
    settings: list[dict[str, object]] = [{}] + [
        {name: value}
        for name, domain in example.schema().attributes.items()
        for value in domain.choices
    ]
    # An input's dtype may decide dst's.
    outputs: list[dict[str, Any]] = [{}]
    if (inferred := example.schema().inferred) and operand not in inferred:
        outputs.append(dict.fromkeys(inferred))
    accepted = [
        dtype
        for dtype in ALL
        if any(
            not _broken(
                example.replace(
                    **({n: infos[n].replace(dtype=dtype) for n in names} | dst | setting)
                )
            )
            for setting in settings
            for names in groups
            for dst in outputs
        )
    ]
    families = (label for label, family in _FAMILIES.items() if set(family) == set(accepted))
    return next(families, ", ".join(dtype.name for dtype in accepted))


def _arrangements(example: Config) -> dict[str, Callable[[TensorInfo], TensorInfo]]:
    def padded(axis: int) -> Callable[[TensorInfo], TensorInfo]:
        return lambda info: info.replace(
            padding=[(0, 2 * (each == axis % info.rank)) for each in range(info.rank)]
        )

    def laid_out(order: tuple[int, ...]) -> Callable[[TensorInfo], TensorInfo]:
        return lambda info: info.replace(layout=order) if info.rank == len(order) else info

    ranks = {info.rank for info in example.operands.values()}
    named = {f"`{n}`": laid_out(LAYOUTS[n]) for n in ("nhwc", "yxfb") if len(LAYOUTS[n]) in ranks}
    return {
        "Innermost axis padded": padded(-1),
        "Outermost axis padded": padded(0),
        **named,
        "Column-major": lambda info: info.replace(layout=range(info.rank)[::-1]),
        "Reversed": lambda info: info.view((slice(None, None, -1),) * info.rank),
        "Dynamic sizes": lambda info: info.replace(shape=[None] * info.rank),
    }


def _objections(example: Config, change: Callable[[TensorInfo], TensorInfo]) -> str:
    changed = [example.replace(**{name: change(info)}) for name, info in example.operands.items()]
    broken = set().union(*map(_broken, changed))
    warned = set().union(*map(_warned, changed)) - _warned(example)
    cells = [f"`{rule}`" for rule in sorted(broken)]
    return ", ".join(cells + [f"warning `{rule}`" for rule in sorted(warned)]) or "accepted"


if __name__ == "__main__":
    for page, content in pages().items():
        page.write_text(content, "utf-8")
