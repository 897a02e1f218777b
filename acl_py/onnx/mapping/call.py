"""`NodeCall`: one node on its way to a function of ACL's."""

import functools
from collections.abc import Mapping, Sequence
from typing import Any

import attrs

from acl_py.onnx import calls
from acl_py.onnx.lowering import NodeLowering
from acl_py.onnx.mapping import rules
from acl_py.onnx.values import Value
from acl_py.tensor_info import TensorInfo
from acl_py.validate import Config, Rule
from acl_py.validate.profiles import PROFILES
from acl_py.validate.terms import OPERANDS


@attrs.define
class NodeCall:
    """A node that has been lowered. Its findings go to `node`.

    Attributes:
        inputs: None stands for one that is left out.
        outputs: The first, and the others that something reads.
    """

    node: NodeLowering
    inputs: Sequence[Value | None]
    outputs: Sequence[Value]

    def input(self, at: int) -> Value | None:
        return self.inputs[at] if at < len(self.inputs) else None

    def info(self, at: int = 0) -> TensorInfo:
        """An input as ACL would hold it. Views are how we run a graph, so it is dense."""
        value = self.inputs[at]
        assert value is not None
        return calls.dense(value.info)

    @property
    def result(self) -> TensorInfo:
        return calls.dense(self.outputs[0].info)

    def numbers(self, at: int, attribute: str = "") -> Any:
        """A constant input's elements, or the attribute that it once was, or else None."""
        if (value := self.input(at)) is None:
            return self.node.attributes.get(attribute)
        return value.array().ravel().tolist() if value.constant else None

    def holds(self, rule: Rule, **scope: Any) -> bool:
        return self.node.holds(rule, **scope)

    def require_constant(self, name: str, value: Value) -> None:
        # What follows from dynamic sizes alone is refused for those.
        is_constant = value.on_host or value in self.node.setting.constants
        self.node.holds(rules.CONSTANT, name, is_constant=is_constant)

    def ask(self, config: Config, excused: str = "", **terms: str) -> None:
        """Apply the rules of the kernel that the function is like.

        Args:
            excused: A rule of our kernel's that the function does not have.
            terms: What ONNX calls the operands, if the node did not say so as it was lowered.
        """
        status = calls.library_verdict(config, "acl")
        if excused:
            kept = tuple(each for each in status.violations if each.rule != excused)
            status = attrs.evolve(status, violations=kept)
        self.node.configs.insert(0, status.config)
        self.node.record(status)
        if status.config.dynamic:  # the repair is to give the sizes, not to make some up
            self.node.statuses.clear()
        if terms:
            self.node.terms = {name: name for name in self.node.attributes} | terms

    def require_describable(self, tensors: Mapping[str, Value]) -> None:
        """Apply what ACL asks of every tensor, unless a kernel's rules have found it already."""
        scope, unmet = _unmet(*((name, calls.dense(each.info)) for name, each in tensors.items()))
        found = {each.rule for each in (*self.node.violations, *self.node.deferred)}
        for rule in unmet:
            if rule.id not in found:
                self.node.holds(rule, **scope)


@functools.lru_cache(maxsize=4096)
def _unmet(*tensors: tuple[str, TensorInfo]) -> tuple[dict[str, Any], list[Rule]]:
    scope = {**dict(tensors), OPERANDS: tuple(name for name, _ in tensors)}
    return scope, [r for r in PROFILES["acl"].rules if r.condition.evaluate(scope) is not True]
