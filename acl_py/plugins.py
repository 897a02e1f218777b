"""What a package outside acl_py adds beside its kernels: profiles, functions and ONNX operators."""

from __future__ import annotations

import operator
import re
import sys
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from acl_py.kernels import Kernel
from acl_py.validate import Rule
from acl_py.validate.profiles import PROFILES, Profile
from acl_py.validate.registry import Registry
from acl_py.validate.schema import Schema

if TYPE_CHECKING:
    from acl_py.runtime.device import Device

__all__ = ["add_onnx_operator", "add_profile", "call_kernel"]


class OnnxOperator(NamedTuple):
    kernel: type[Kernel[Any]]
    domain: str
    opsets: tuple[int, ...]


ONNX_OPERATORS: Registry[OnnxOperator] = Registry("ONNX operator")  # by "domain.name"


def add_onnx_operator(
    name: str, kernel: type[Kernel[Any]], *, domain: str, opsets: Iterable[int] = (1,)
) -> None:
    """Check and run the nodes of a custom operator as a kernel. It does not import onnx.

    Args:
        name: The nodes' `op_type`.
        kernel: One that infers all of its outputs. A node has its inputs and outputs in order, and
            its attributes by name, with integers for bools and dtypes.
        domain: Any but ONNX's own.
        opsets: The versions of the domain in which the operator means this.
    """
    _inferring(kernel)
    if domain in ("", "ai.onnx") or not name.isidentifier():
        raise ValueError(f"expected a name and a domain of your own, got {name!r} in {domain!r}")
    added = OnnxOperator(kernel, domain, tuple(map(operator.index, opsets)))
    ONNX_OPERATORS.declare(f"{domain}.{name}", added, _caller())


def add_profile(name: str, library: str, rules: Mapping[type[Kernel[Any]], Iterable[Rule]]) -> None:
    """Let `profile=name` ask what a library or a board would refuse.

    Args:
        name: A word in lower case.
        library: What it models, for people to read.
        rules: For each kernel that it models, yours or acl_py's, the rules that it adds.
    """
    if not re.fullmatch(r"[a-z][a-z0-9_-]*", name) or name == "none":
        raise ValueError(f"a profile's name is a word in lower case, and not 'none', got {name!r}")
    operators = {}
    for kernel, given in rules.items():
        _schema_of(kernel)
        own = operators[kernel.config_type.op] = tuple(given)
        for stray in (each for each in own if not isinstance(each, Rule)):
            raise TypeError(f"the profile {name!r} needs a list of Rules, and has {stray!r}")
    PROFILES.declare(name, Profile(name, library, (), operators), _caller())
    for kernel in (each for each in rules if hasattr(each, "cases")):
        try:
            kernel.cases.example.replace(profile=name).validate()
        except Exception as error:
            del PROFILES[name]
            raise ValueError(
                f"a rule of the profile {name!r} fails on {kernel.__name__}'s example: {error!r}"
            ) from error


def call_kernel(
    kernel: type[Kernel[Any]],
    /,
    *inputs: Any,
    out: Any = None,
    device: Device | str | None = None,
    **attributes: object,
) -> Any:
    """Validate, configure (cached) and run a kernel, on any arrays that acl_py's functions take.

    Args:
        kernel: One that infers all of its outputs.
        inputs: In order. An optional one may be None.
        out: Receives the result, or is a tuple with an array or None for each output.

    Returns:
        The output, or a tuple of several, as the kind of array that was given.
    """
    from acl_py.functions._support.call import Call  # validation needs no OpenCL

    schema = _inferring(kernel)
    count, names = len(schema.outputs), schema.operands[: -len(schema.outputs)]
    if len(inputs) > len(names):
        raise TypeError(f"{kernel.__name__}'s inputs are {', '.join(names)}, got {len(inputs)}")
    outs = (out,) * count if out is None or count == 1 else out
    if not isinstance(outs, tuple | list) or len(outs) != count:
        raise TypeError(f"out must be a tuple ({', '.join(schema.outputs)})")
    call = Call(device, *outs)
    arrays = [None if each is None else call.read(each) for each in inputs]
    run = call.finish(kernel, *arrays, **attributes)
    run.kernel.run_op(*run.tensors)
    return call.deliver(*run.tensors[-count:])


def _schema_of(kernel: Any) -> Schema:
    if not (isinstance(kernel, type) and issubclass(kernel, Kernel) and kernel is not Kernel):
        raise TypeError(f"expected a kernel's class, such as acl.ScatterKernel, got {kernel!r}")
    return kernel.config_type.schema()


def _inferring(kernel: type[Kernel[Any]]) -> Schema:
    schema = _schema_of(kernel)
    if lacking := [name for name in schema.outputs if name not in schema.inferred]:
        raise TypeError(f"{kernel.__name__} must infer every output, and {lacking[0]} is not")
    return schema


def _caller() -> str:
    """The module that called the function which calls this."""
    return str(sys._getframe(2).f_globals.get("__name__"))
