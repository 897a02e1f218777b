"""The public surface of whichever acl_py is imported, as plain values."""

import argparse
import ast
import contextlib
import dis
import importlib
import inspect
import pkgutil
from collections.abc import Mapping
from unittest import mock

import attrs
import numpy as np

import acl_py as acl
from acl_py.cli import main
from acl_py.validate import Rule

# Python or attrs supplies these, or they are tested by use.
_MACHINERY = {"__init__", "__new__", "__init_subclass__", "__setattr__", "__delattr__"}
_MACHINERY |= {"__getstate__", "__setstate__", "__reduce__", "__getnewargs__", "__del__"}
_MACHINERY |= {"__ne__", "__subclasshook__"}


def resolve(path):
    """What `from package import name` gives for "package.name"."""
    module, name = path.rsplit(".", 1)
    return getattr(__import__(module, fromlist=[name]), name)


def parameters(value):
    """As a lambda would list them, with `...` for a default that is not a literal."""
    plain = [
        each.replace(annotation=each.empty, default=_literal(each.default))
        for each in inspect.signature(value).parameters.values()
        if each.name != "self"
    ]
    return str(inspect.Signature(plain))[1:-1].replace("=Ellipsis", "=...")


def _literal(default):
    with contextlib.suppress(SyntaxError, ValueError):
        return ast.literal_eval(repr(default))
    return default if default is inspect.Parameter.empty else ...


def members(cls):
    """A class's own public members, with the parameters of those that are methods."""
    names = set()
    for owner in (each for each in cls.__mro__ if each.__module__.startswith("acl_py")):
        names |= {*vars(owner), *inspect.get_annotations(owner)}
        if inspect.isfunction(init := vars(owner).get("__init__")):
            names |= {op.argval for op in dis.get_instructions(init) if op.opname == "STORE_ATTR"}
    found = {}
    for name in sorted(names - _MACHINERY):
        value = getattr(cls, name, None)
        is_method = inspect.isroutine(value) and callable(value)
        if not name.startswith("_"):
            found[name] = parameters(value) if is_method else None
        elif is_method and name.endswith("_") and "attrs" not in name:
            found[name] = None
    return found


def kernels():
    classes = (getattr(acl, name) for name in acl.__all__ if name.endswith("Kernel"))
    return {kind.config_type.op: kind for kind in classes}


def rule_ids(kind):
    """The operator's rules, and then those that a device, a profile or a forced variant adds."""
    schema = kind.config_type.schema()
    own = _ids(schema.rules())
    groups = {name: schema.rules(name) for name in (*kind.config_type.profiles, "no such profile")}
    groups["device"] = schema.rules(device=True)
    groups["variants"] = [rule for variant in kind.variants for rule in variant.rules]
    added = {name: [i for i in _ids(rules) if i not in own] for name, rules in groups.items()}
    return {"own": own} | added


def _ids(rules):
    return sorted({rule.id + " (warning)" * (rule.severity == "warning") for rule in rules})


def declared_rule_ids():
    """Those of the rules that are a module's constants, whichever the module is."""
    names = [each.name for each in pkgutil.walk_packages(acl.__path__, "acl_py.")]
    modules = [importlib.import_module(name) for name in names if not name.endswith("__main__")]
    return _ids(v for module in modules for v in vars(module).values() if isinstance(v, Rule))


def commands():
    """For each subcommand, its positional arguments by place and its flags by name."""
    patch = mock.patch.object(argparse.ArgumentParser, "parse_args", autospec=True)
    with patch as parse:
        main([])
    top = parse.call_args.args[0]
    subcommands = next(each.choices for each in top._actions if isinstance(each.choices, dict))
    found = {}
    for name, parser in {"acl-py": top, **subcommands}.items():
        places = [each for each in parser._actions if not each.option_strings]
        arguments = {f"#{at}": each for at, each in enumerate(places)}
        found[name] = {
            key: {
                "action": type(each).__name__.strip("_").removesuffix("Action"),
                "required": each.required,
                "default": str(each.default),
                "choices": sorted(each.choices or ()),
            }
            for key, each in (arguments | parser._option_string_actions).items()
            if each.dest != "help"
        }
    return found


def exit_status(command):
    try:
        return main(command.split())
    except SystemExit as stop:
        return stop.code


def contents(value):
    """Everything public in a value, in built-in types. It raises if a field was never set."""
    if attrs.has(type(value)):
        fields = {each.name: getattr(value, each.name) for each in attrs.fields(type(value))}
    elif isinstance(value, BaseException):
        fields = {"args": value.args, **vars(value)}
    elif hasattr(value, "_asdict"):
        fields = value._asdict()
    elif isinstance(value, Mapping):
        fields = value
    elif isinstance(value, tuple | list | set):
        return list(map(contents, sorted(value) if isinstance(value, set) else value))
    elif isinstance(value, np.ndarray):
        return [str(value.dtype), str(value.shape), value.tobytes().hex()]
    else:
        return value if type(value) in (bool, int, float, type(None)) else str(value)
    return {name: contents(item) for name, item in fields.items() if not name.startswith("_")}
