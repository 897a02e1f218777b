"""List the rules of one operator, or of all, with those that each profile adds."""

import argparse
from collections.abc import Iterator

from acl_py.cli._output import complain, say
from acl_py.validate import Config, Rule
from acl_py.validate.io.json_form import advice
from acl_py.validate.profiles import PROFILES
from acl_py.validate.registry import CONFIG_TYPES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("op", metavar="OP", nargs="?", help=", ".join(sorted(CONFIG_TYPES)))


def run(arguments: argparse.Namespace) -> int:
    ops = sorted(CONFIG_TYPES)
    if arguments.op is not None:
        if (op := arguments.op.lower().replace("-", "_")) not in ops:
            return complain(f"unknown op {arguments.op!r}; {advice(op, ops)}")
        ops = [op]
    say("\n\n".join(section for op in ops for section in _sections(CONFIG_TYPES[op])))
    return 0


def _sections(kind: type[Config]) -> Iterator[str]:
    schema = kind.schema()
    own = schema.rules()
    groups = {f"{kind.op}, on a device": schema.rules(device=True)}
    for name in kind.profiles:
        groups[f"{kind.op}, profile {name} ({PROFILES[name].library})"] = schema.rules(name)
    yield "\n".join([f"{kind.op}({', '.join(schema.operands)})", *map(_described, own)])
    for title, rules in groups.items():
        yield "\n".join([title, *(_described(rule) for rule in rules if rule not in own)])


def _described(rule: Rule) -> str:
    marks = [each for each in (rule.severity, rule.basis) if each not in ("error", "meaning")]
    label = f"{rule.id} ({', '.join(marks)})" if marks else rule.id
    why = "" if rule.condition.kind == "domain" else rule.why  # its statement says the same
    lines = [f"  {label}: {why}" if why else f"  {label}", f"    needs: {rule.statement}"]
    if definitions := dict.fromkeys(rule.condition.definitions()):
        lines.append(f"    where: {'; '.join(definitions)}")
    return "\n".join(lines)
