"""`Lowering`: the means by which an operator says, once, what one of its nodes becomes.

An operator states rules, takes views and names kernels. From that one description come the
verdict, the folded constants and the steps that a device runs.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import attrs
from numpy.typing import NDArray

from acl_py.dtypes import DType
from acl_py.kernels import Kernel
from acl_py.kernels.copy import CopyKernel
from acl_py.onnx import folding, rules
from acl_py.onnx.graph import Node
from acl_py.onnx.values import Dim, Dims, Symbol, Value, plain
from acl_py.tensor_info import TensorInfo
from acl_py.validate import UNKNOWN, Config, DeviceInfo, Finding, Rule, Status
from acl_py.validate.config import validate


class Step(NamedTuple):
    """One kernel call. The operands are in the kernel's order, dst last."""

    node: Node
    kind: type[Kernel[Any]]
    config: Config
    operands: tuple[Value, ...]


@attrs.define
class Setting:
    """What the nodes of one pass over a graph share.

    Attributes:
        read: Gives a value's elements by running the steps so far, if the model is being run.
    """

    profile: str | None = None
    device: DeviceInfo | None = None
    read: Callable[[Value], NDArray[Any]] | None = None
    steps: list[Step] = attrs.Factory(list)
    budget: int = folding.BUDGET


class Stop(Exception):
    """The node's outputs cannot be worked out. Its findings say why."""


@attrs.define
class Lowering:
    """One node on its way to kernels.

    Attributes:
        version: The operator set in which this version of the operator appeared.
        attributes: The node's, with ONNX's defaults filled in.
        statuses: The verdicts on kernel configurations that were refused.
        becomes: The kernels that it runs or folds, by name.
        modelled: Whether the profile had a verdict to give.
        absorbed: Earlier nodes whose work this one's kernel does.
    """

    node: Node
    setting: Setting
    version: int = 0
    attributes: dict[str, Any] = attrs.Factory(dict)
    violations: list[Finding] = attrs.Factory(list)
    warnings: list[Finding] = attrs.Factory(list)
    deferred: list[Finding] = attrs.Factory(list)
    statuses: list[Status] = attrs.Factory(list)
    becomes: list[str] = attrs.Factory(list)
    modelled: bool = False
    absorbed: tuple[Node, ...] = ()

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

    def number(self, value: Value, about: str) -> Any:
        """A scalar's value, or a symbol."""
        self.require(rules.SCALAR, about, shape=value.info.shape)
        return self._elements(value, 1)[0]

    def _elements(self, value: Value, count: int) -> tuple[Any, ...]:
        if value.on_host:
            pairs = zip(value.array().flat, value.serials().flat, strict=True)
            return tuple(Symbol(int(serial)) if serial else each.item() for each, serial in pairs)
        if self.setting.read is None:
            return tuple(Symbol() for _ in range(count))
        return tuple(self.setting.read(value).ravel().tolist())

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
        self, shape: Iterable[Dim | None], dtype: DType, sources: Sequence[Value], op: str = "copy"
    ) -> Value:
        """Memory for a result of `sources`: on the host if it can be folded."""
        result = self.fresh(shape, dtype)
        cost = folding.cost(op, sources, result.info)
        if cost is None or cost > self.setting.budget:
            return result
        self.setting.budget -= cost
        return folding.blank(result.info, sources)

    def compute(self, kind: type[Kernel[Any]], *sources: Value, **attributes: Any) -> Value:
        """The result of a kernel that infers its dst."""
        config = _config(kind, [source.info for source in sources], attributes)
        if not (status := config.validate()):
            self._record(status)
            self._ask_profile(config)
            raise Stop
        info = config.resolved().operands["dst"]
        dst = self.allocate(info.shape, info.dtype, sources, config.op)
        self.write(kind, *sources, dst, **attributes)
        self._settle(f"{config.op}.dst-shape")
        return dst

    def copy(self, source: Value, dtype: DType | None = None) -> Value:
        dst = self.allocate(source.dims, source.dtype if dtype is None else dtype, [source])
        self.copy_into(source, dst)
        return dst

    def copy_into(self, source: Value, dst: Value) -> None:
        """A copy between tensors whose shapes the operator has matched, dynamic sizes too."""
        self.write(CopyKernel, source, dst)
        self._settle("copy.broadcast")

    def _settle(self, rule: str) -> None:
        """A rule about a dst that we made to fit holds, whatever the dynamic sizes."""
        self.deferred = [finding for finding in self.deferred if finding.rule != rule]

    def write(self, kind: type[Kernel[Any]], *operands: Value, **attributes: Any) -> None:
        """Validate one kernel call, and fold it or add it to the steps."""
        *sources, dst = operands
        config = _config(kind, [operand.info for operand in operands], attributes)
        # An empty dst is on the host whatever its sources, and the kernel still checks the indices.
        folds = dst.on_host and all(source.on_host for source in sources)
        status = validate(config, None if folds else self.setting.device)
        self._record(status)
        self._ask_profile(config)
        if not status:
            raise Stop
        self.becomes.append(config.op)
        if folds:
            folding.fold(kind, sources, dst, attributes)
        else:
            self.setting.steps.append(Step(self.node, kind, config, operands))

    def _ask_profile(self, config: Config) -> None:
        """Ask about the node's first kernel other than a copy, which is the operator itself.

        Views are how we run a graph. Another library would hold each tensor densely.
        """
        profile = self.setting.profile
        if profile not in config.profiles or set(self.becomes) - {"copy"}:
            return
        changes: dict[str, Any] = {
            name: TensorInfo(info.shape, info.dtype)
            for name, info in config.operands.items()
            if name != "dst" or config.inferred_dst is None
        }
        if config.attributes.get("bounds") == "raise":  # a stray index has no result to get wrong
            self.holds(rules.NEGATIVE_INDICES, indices_are_constant=False)
            changes |= {"bounds": "skip", "wrap_negative": False}
        self.modelled = True
        self.statuses.clear()  # the profile's verdict includes ours
        self._record(config.replace(**{"dst": None} | changes, profile=profile).validate())

    def _record(self, status: Status) -> None:
        groups = (self.violations, self.warnings, self.deferred)
        for mine, (_, findings) in zip(groups, status._groups(), strict=True):
            seen = {finding.rule for finding in mine}
            mine += [finding for finding in findings if finding.rule not in seen]
        if not status:
            self.statuses.append(status)


def _config(kind: Any, infos: Sequence[TensorInfo], attributes: Mapping[str, Any]) -> Config:
    config: Config = kind.config_type(*infos, **attributes)
    return config
