"""`NodeLowering`: the means by which an operator says, once, what one of its nodes becomes.

An operator states rules, takes views and names kernels. From that one description come the
verdict, the folded constants and the steps that a device runs.
"""

import weakref
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from acl_py.dtypes import DType
from acl_py.graph.steps import Step
from acl_py.kernels import Kernel
from acl_py.kernels.copy import CopyKernel
from acl_py.onnx import calls, folding, profiles, rules, symbols
from acl_py.onnx.files import Reader, read_tensor
from acl_py.onnx.nodes import Node
from acl_py.onnx.report import NodeReport
from acl_py.onnx.values import Dim, Dims, Symbol, Value, plain
from acl_py.tensor_info import TensorInfo
from acl_py.validate import UNKNOWN, Config, DeviceInfo, Finding, Rule, Status


@attrs.define
class Setting:
    """What the nodes of one pass over a graph share.

    Attributes:
        read: If the model is being run, gives a value's elements by running the steps so far. It
            is also told what else the node has made.
        reads: How many times `read` was called.
        live: For each graph that is being traced, outermost first, the values yet to be read.
        constants: The values that no input bears on, whether or not the host has their elements.
    """

    profile: str | None = None
    device: DeviceInfo | None = None
    read: Callable[[Value, Sequence[Value]], NDArray[Any]] | None = None
    reads: int = 0
    seed: int = 0
    steps: list[Step] = attrs.Factory(list)
    live: list[Callable[[], Iterable[Value]]] = attrs.Factory(list)
    budget: int = folding.BUDGET
    constants: weakref.WeakSet[Value] = attrs.Factory(weakref.WeakSet)


class Stop(Exception):
    """The node's outputs cannot be worked out. Its findings say why."""


@attrs.define
class NodeLowering:
    """One node on its way to kernels.

    Attributes:
        stored: Gives the value of a tensor in an attribute.
        caller: For a node of a function, the outputs of the calls that led to it.
        version: The operator set in which this version of the operator appeared.
        attributes: The node's, with ONNX's defaults filled in.
        statuses: The verdicts on kernel configurations that were refused.
        configs: Its kernel calls. One that a profile judged comes first.
        own: The call that is the node itself, if there is one.
        function: What ACL would run it as.
        becomes: The kernels that it runs or folds, by name.
        terms: The node's words for the operands and attributes of the kernel last asked.
        modelled: Whether the profile had a verdict to give.
        unfused: The rules by which the library's own fused kernel would not take the nodes.
        absorbed: Earlier nodes whose work this one's kernel does.
        inner: The verdicts on the nodes of its body or its branches.
    """

    node: Node
    setting: Setting
    stored: Reader = read_tensor
    caller: tuple[str, ...] = ()
    version: int = 0
    attributes: dict[str, Any] = attrs.Factory(dict)
    violations: list[Finding] = attrs.Factory(list)
    warnings: list[Finding] = attrs.Factory(list)
    deferred: list[Finding] = attrs.Factory(list)
    statuses: list[Status] = attrs.Factory(list)
    configs: list[Config] = attrs.Factory(list)
    own: Config | None = None
    function: str | None = None
    becomes: list[str] = attrs.Factory(list)
    terms: Mapping[str, str] = attrs.Factory(dict)
    modelled: bool = False
    unfused: tuple[str, ...] = ()
    absorbed: tuple[Node, ...] = ()
    inner: list[NodeReport] = attrs.Factory(list)
    _made: list[Value] = attrs.Factory(list)
    _own_kernel: tuple[type[Kernel[Any]], Mapping[str, str]] | None = None

    def is_kernel(self, kind: type[Kernel[Any]], **terms: str) -> None:
        """Say that a call of this kernel is the node itself, and what ONNX calls its operands.

        Any other call is only our way to run the node: no profile judges it, and no change to it
        is suggested.
        """
        self._own_kernel = kind, {name: name for name in self.attributes} | terms

    def holds(self, rule: Rule, about: str | None = None, /, **scope: Any) -> bool:
        """Apply a rule, and say whether it may hold. `about` names the input or attribute."""
        outcome = rule.condition.evaluate(scope)
        if outcome is not UNKNOWN and outcome:
            return True
        finding = rule.finding(scope)
        if about is not None:
            finding = attrs.evolve(finding, values={"name": about, **finding.values})
        if outcome is UNKNOWN:
            self.deferred.append(finding)
        else:
            (self.violations if rule.severity == "error" else self.warnings).append(finding)
        return outcome is UNKNOWN

    def require(self, rule: Rule, about: str | None = None, /, **scope: Any) -> None:
        """Apply a rule without which the node means nothing."""
        if not self.holds(rule, about, **scope):
            raise Stop

    def compare(
        self,
        rule: Rule,
        scope: Callable[..., dict[str, Any]],
        *shapes: Dims,
        about: str | None = None,
    ) -> None:
        """Require a rule that compares sizes. `scope` gives its values for plain shapes."""
        if not symbols.always(lambda *each: rule.condition.evaluate(scope(*each)), shapes):
            self.require(rule, about, **scope(*map(plain, shapes)))

    def wait_for_rank(self, about: str) -> Stop:
        self.holds(rules.KNOWN_RANK, about, rank=UNKNOWN)
        return Stop()

    def choice(self, name: str, options: Mapping[Any, Any]) -> Any:
        """What an attribute's value stands for. One that this version lacks has the first."""
        value = self.attributes.get(name, next(iter(options)))
        self.require(rules.ATTRIBUTE_VALUE, name, value=value, allowed=tuple(options))
        return options[value]

    def flag(self, name: str) -> bool:
        return bool(self.choice(name, {0: False, 1: True}))

    def listed(self, name: str) -> Value | None:
        """An attribute, as the input that took its place in later versions."""
        if (given := self.attributes.get(name)) is None:
            return None
        return Value.of(np.array(given, np.int64 if given == [] else None))

    def wants(self, output: int) -> bool:
        """Whether the node names this optional output."""
        return any(self.node.outputs[output : output + 1])

    def axis(self, rank: int) -> int:
        axis: int = self.attributes["axis"]
        self.require(rules.AXIS, axis=axis, rank=rank)
        return axis % rank

    def numbers(self, value: Value, about: str) -> Dims:
        """The elements of a list of sizes or axes, with symbols for those that are not known."""
        self.require(rules.LIST, about, shape=value.info.shape)
        if not isinstance(count := value.dims[0], int):
            raise self.wait_for_rank(about)
        return self._elements(value, count)

    def vector(self, value: Value, about: str, most: int) -> tuple[Any, ...]:
        """As `numbers`, for a list that has its own limit."""
        self.require(rules.VECTOR, about, shape=value.info.shape, most=most)
        if not isinstance(count := value.dims[0], int):
            raise self.wait_for_rank(about)
        return self._elements(value, count)

    def number(self, value: Value, about: str) -> Any:
        """A scalar's value, or a symbol."""
        self.require(rules.SCALAR, about, shape=value.info.shape)
        return self._elements(value, 1)[0]

    def _elements(self, value: Value, count: int) -> tuple[Any, ...]:
        if value.on_host:
            pairs = zip(value.array().flat, value.serials().flat, strict=True)
            return tuple(Symbol(int(serial)) if serial else each.item() for each, serial in pairs)
        if (array := self.read(value)) is None:
            return tuple(Symbol() for _ in range(count))
        return tuple(array.ravel().tolist())

    def read(self, value: Value) -> NDArray[Any] | None:
        """The elements, if they are constant or the model is being run."""
        if value.constant:
            return value.array()
        if self.setting.read is None:
            return None
        self.setting.reads += 1
        return self.setting.read(value, self._made)

    def fresh(self, shape: Iterable[Dim | None], dtype: DType) -> Value:
        """A new tensor, if there can be one like it."""
        dims = tuple(shape)
        self.require(rules.RANK, rank=len(dims))
        self.require(rules.SIZE, shape=plain(dims), itemsize=dtype.itemsize)
        return Value.fresh(dims, dtype)

    def view(
        self,
        source: Value,
        shape: Iterable[Dim | None],
        placed: Callable[[TensorInfo, tuple[int, ...]], TensorInfo],
    ) -> Value:
        """Other elements of the same buffer. `placed` finds them, once every size is known."""
        result = self.fresh(shape, source.dtype)
        if source.info.dynamic or result.info.dynamic or result.info.size == 0:
            return result
        return Value(result.dims, placed(source.info, result.info.sizes), source.storage)

    def allocate(
        self,
        shape: Iterable[Dim | None],
        dtype: DType,
        sources: Sequence[Value],
        op: str | None = "copy",
    ) -> Value:
        """Memory for a result of `sources`: on the host if `op` can be folded."""
        result = self.fresh(shape, dtype)
        cost = None if op is None else folding.cost(op, sources, result.info)
        if cost is None or cost > self.setting.budget:
            self._made.append(result)
            return result
        self.setting.budget -= cost
        return folding.blank(result.info, sources)

    def compute(self, kind: type[Kernel[Any]], *sources: Value | None, **attributes: Any) -> Value:
        """The result of a kernel that infers its dst. None is an optional input that is absent."""
        return self.compute_all(kind, *sources, **attributes)[0]

    def compute_all(
        self, kind: type[Kernel[Any]], *sources: Value | None, **attributes: Any
    ) -> tuple[Value, ...]:
        schema, given = kind.config_type.schema(), [each for each in sources if each is not None]
        sources += (None,) * (len(schema.operands) - len(schema.outputs) - len(sources))
        config = _config(kind, sources, attributes)
        if not (status := calls.verdict(config, None)):
            self._judge(kind, status, given)
        results = calls.results(config, [source.dims for source in given])
        op = config.op if kind._is_ours() else None
        outputs = tuple(self.allocate(dims, dtype, given, op) for dims, dtype in results)
        self.write(kind, *sources, *outputs, **attributes)
        self._settle(*(f"{config.op}.{name}-shape" for name in schema.outputs))
        return outputs

    def copy(self, source: Value, dtype: DType | None = None) -> Value:
        dst = self.allocate(source.dims, source.dtype if dtype is None else dtype, [source])
        self.copy_into(source, dst)
        return dst

    def copy_into(self, source: Value, dst: Value) -> None:
        """A copy between tensors whose shapes the operator has matched, dynamic sizes too."""
        self.write(CopyKernel, source, dst)
        self._settle("copy.broadcast")

    def _settle(self, *ids: str) -> None:
        """These rules hold whatever the dynamic sizes, as for a dst that we made to fit."""
        self.deferred = [finding for finding in self.deferred if finding.rule not in ids]

    def write(self, kind: type[Kernel[Any]], *operands: Value | None, **attributes: Any) -> None:
        """Validate one kernel call, and fold it or add it to the steps."""
        config = _config(kind, operands, attributes)
        given = [each for each in operands if each is not None]
        # An empty dst is on the host whatever its sources, and the kernel still checks the indices.
        folds = all(operand.on_host for operand in given)
        self._judge(kind, calls.verdict(config, None if folds else self.setting.device), given)
        self.becomes.append(config.op)
        if folds:
            folding.fold(kind, operands, attributes)
        else:
            storages = dict(zip(config.operands, (each.storage for each in given), strict=True))
            self.setting.steps.append(Step(kind, config, storages, (self.node,)))

    def _judge(self, kind: type[Kernel[Any]], status: Status, operands: Sequence[Value]) -> None:
        """Record our verdict on a call and the profile's, and stop if ours is a refusal."""
        config, profile = status.config, self.setting.profile
        own = self._own_kernel if self._own_kernel and self._own_kernel[0] is kind else None
        self.record(status)
        self.configs.insert(0 if own else len(self.configs), config)
        if own:
            self.own = config
        if own and profile and self.node.op in profiles.SAME_KERNEL.get(profile, ()):
            self._ask_profile(config, profile)
        if own or not status:
            self.terms = own[1] if own else {}
        if not status:
            raise Stop
        if status.deferred:
            self._settle(*calls.settled(status, [operand.dims for operand in operands]))

    def _ask_profile(self, config: Config, profile: str) -> None:
        status = calls.library_verdict(config, profile)
        if self.absorbed:  # where its fused kernel will not do, the library runs the nodes singly
            of_kernel = f"{profile}.{config.op}."
            general = tuple(f for f in status.violations if not f.rule.startswith(of_kernel))
            if status.violations and not general:
                self.unfused = tuple(finding.rule for finding in status.violations)
                return
            status = attrs.evolve(status, violations=general)
        if config.attributes.get("bounds") == "raise":
            self.holds(rules.NEGATIVE_INDICES, indices_are_constant=False)
        self.modelled = True
        self.configs.insert(0, status.config)
        self.statuses.clear()  # the profile's verdict includes ours
        self.record(status)

    def record(self, status: Status) -> None:
        groups = (self.violations, self.warnings, self.deferred)
        found = (status.violations, status.warnings, status.deferred)
        for mine, findings in zip(groups, found, strict=True):
            seen = {finding.rule for finding in mine}
            mine += [finding for finding in findings if finding.rule not in seen]
        if not status:
            self.statuses.append(status)


def _config(kind: Any, operands: Sequence[Value | None], attributes: Mapping[str, Any]) -> Config:
    config: Config = kind.config_type(*(each and each.info for each in operands), **attributes)
    return config
