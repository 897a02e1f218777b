"""`Schema`: all that is declared about one operator, gathered so that it can be evaluated."""

from __future__ import annotations

import functools
import operator
import typing
from typing import TYPE_CHECKING

import attrs

from acl_py.display.text import brief
from acl_py.tensor_info import MAX_RANK, TensorInfo
from acl_py.validate.attributes import Domain
from acl_py.validate.device_rules import BUFFER_SIZE, DeviceInfo
from acl_py.validate.profiles import PROFILES
from acl_py.validate.roles import Role, aliases_of, role_of
from acl_py.validate.rules import Check, Evaluation, Finding, Outcome, Rule, in_order
from acl_py.validate.terms import (
    OPERANDS,
    UNKNOWN,
    Attribute,
    Operand,
    Scope,
    Term,
    as_term,
    dynamic_function,
)

if TYPE_CHECKING:
    from acl_py.validate.config import Config


@dynamic_function
def overlaps_itself(info: TensorInfo) -> object:
    if info.layout is not None:
        return False
    return UNKNOWN if info.dynamic else info.region.meets_itself()


def inferred(shape: object, dtype: object, layout: object = None) -> Term:
    """An output with this shape, dtype and layout, for `inferred_dst` or `inferred_outputs`.

    The shape may hold dynamic sizes. While its rank is unknown, the caller must give the output.
    """
    parts = tuple(map(as_term, (shape, dtype, layout)))

    def evaluate(scope: Scope) -> TensorInfo | None:
        sizes, element, order = [part.evaluate(scope) for part in parts]
        if sizes is UNKNOWN or element is UNKNOWN:
            return None
        try:
            return TensorInfo(sizes, element, layout=None if order is UNKNOWN else order)
        except ValueError:
            return None

    return Term(evaluate, f"tensor({parts[0]}, {parts[1]})", "call", parts)


@functools.cache
def _own_addresses(output: str) -> Rule:
    why = f"each element of {output} needs an address of its own, so it cannot be a broadcast view"
    condition = ~overlaps_itself(Operand(output))
    return Rule(f"tensor.{output}-overlap", condition, why=why, basis="limit")


class _Describable(Rule):
    """That an inferred output can exist. Its finding says which of the limits its shape breaks."""

    def finding(self, scope: Scope) -> Finding:
        finding = super().finding(scope)
        shape, dtype = (part.evaluate(scope) for part in self.condition.parts[0].parts[:2])
        if shape is UNKNOWN or dtype is UNKNOWN:
            return finding
        fault = f"over {MAX_RANK} axes" if len(shape) > MAX_RANK else "too many elements to address"
        return attrs.evolve(finding, message=f"the result's shape {brief(shape)} has {fault}")


def _describable(output: str, term: Term) -> Rule:
    return _Describable(
        f"tensor.{output}-size",
        term != None,  # noqa: E711 - this builds a term
        why="the result would have too many axes or elements, or a rank that is not yet known",
        basis="limit",
    )


class Schema:
    """An operator's operands, attributes and rules, read from its `Config` class.

    Attributes:
        operands: The tensors' names in order: the inputs, and then the outputs.
        roles: Each operand's role, by name.
        outputs: The names of those that are written. A window is a part of the first.
        inferred: The term of each output that may be left out.
        omissible: Those outputs, and the optional inputs.
        constants: The inputs whose values `configure` may be given.
        aliases: Each (output, input) that may be one tensor.
        attributes: Each attribute's domain, by name.
    """

    def __init__(self, config_type: type[Config]) -> None:
        self._type = config_type
        hints = typing.get_type_hints(config_type, include_extras=True)
        fields = [
            each for each in attrs.fields(config_type) if each.init and each.name != "profile"
        ]
        self.operands = tuple(field.name for field in fields if not field.kw_only)
        self.roles = {name: role_of(name, hints[name]) for name in self.operands}
        self.outputs = self._having(Role.OUTPUT, Role.IN_PLACE)
        if not self.outputs or self.operands[-len(self.outputs) :] != self.outputs:
            raise TypeError(
                f"{config_type.__name__}'s last positional field must be dst, or its last ones "
                "must be all of its outputs"
            )
        self.inferred = dict(config_type.inferred_outputs)
        if config_type.inferred_dst is not None:
            self.inferred["dst"] = config_type.inferred_dst
        self.omissible = frozenset([*self.inferred, *self._having(Role.OPTIONAL_INPUT)])
        self.constants = self._having(Role.MAY_BE_CONSTANT)
        self.aliases = {(name, other) for name in self.outputs for other in aliases_of(hints[name])}
        inputs = set(self.operands) - set(self.outputs)
        if stray := (self.inferred.keys() - self.outputs) | ({n for _, n in self.aliases} - inputs):
            raise TypeError(f"{config_type.__name__} has no such operand in that role: {stray}")
        self.attributes = {
            field.name: Domain.of(field.name, field.default, hints[field.name])
            for field in fields
            if field.kw_only
        }
        self._fields = (*self.operands, *self.attributes, "profile")
        self._values_of = operator.attrgetter(*self._fields)
        self._domain_rules = {
            domain.rule(config_type.op): name for name, domain in self.attributes.items()
        }
        self._describing = [(n, term, _describable(n, term)) for n, term in self.inferred.items()]
        self._needed = in_order(rule for term in self.inferred.values() for rule in term.needs)
        self._inference = (*self._needed, *(rule for _, _, rule in self._describing))
        self._rest: dict[tuple[object, bool], tuple[Rule, ...]] = {}

    def _having(self, *roles: Role) -> tuple[str, ...]:
        return tuple(name for name, role in self.roles.items() if role in roles)

    def first_output(self, config: Config) -> TensorInfo:
        info: TensorInfo = getattr(config, self.outputs[0])
        return info

    def rules(self, profile: object = None, *, device: bool = False) -> tuple[Rule, ...]:
        """Every rule that validation applies, in the order in which it does."""
        return (*self._domain_rules, *self._inference, *self._after_inference(profile, device))

    def scope(self, config: Config, device: DeviceInfo | None) -> Scope:
        scope: Scope = dict(zip(self._fields, self._values_of(config), strict=False))
        scope[OPERANDS], scope["device"] = self.operands, device
        return scope

    def evaluate(self, config: Config, device: DeviceInfo | None = None) -> Evaluation:
        """Apply the rules. The scope then holds each output that was given or could be inferred."""
        evaluation = Evaluation(scope := self.scope(config, device))
        evaluation.run(self._domain_rules)
        for rule in evaluation.unsettled:
            evaluation.unusable.add(self._domain_rules[rule])
        evaluation.run(self._needed)
        for name, term, describable in self._describing:
            if evaluation.unsettled and evaluation.blocks(term):
                evaluation.unsettled[describable] = Outcome.BLOCKED
            elif scope[name] is None:
                scope[name] = term.evaluate(scope)
                if scope[name] is None:
                    evaluation.unsettled[describable] = Outcome.FAILED
            if scope[name] is None:
                evaluation.unusable.add(name)
        evaluation.run(self._after_inference(config.profile, device is not None))
        return evaluation

    def checks(self, config: Config, device: DeviceInfo | None = None) -> tuple[Check, ...]:
        """Every rule with its outcome, the passed and the blocked ones too."""
        unsettled = self.evaluate(config, device).unsettled
        rules = self.rules(config.profile, device=device is not None)
        return tuple(Check(rule, unsettled.get(rule, Outcome.PASSED)) for rule in rules)

    def _after_inference(self, profile: object, device: bool) -> tuple[Rule, ...]:
        # All unknown profiles share one entry, so that the table stays small.
        known = PROFILES.get(profile) if isinstance(profile, str) else None
        name = known.name if known else None if profile is None else ""
        key = (known or name, device)
        if key not in self._rest:
            declared = [*self._type.rules, *map(_own_addresses, self.outputs)]
            declared += self._profile_rules(name)
            if device:
                declared += [BUFFER_SIZE, *self._type.device_rules]
            self._rest[key] = tuple(r for r in in_order(declared) if r not in self._inference)
        return self._rest[key]

    def _profile_rules(self, name: str | None) -> tuple[Rule, ...]:
        modelled = self._type.profiles
        if name is None:
            return ()
        if name in modelled:
            return (*PROFILES[name].rules, *modelled[name])
        if name in PROFILES:
            why = f"this profile does not model {self._type.op}, so it has no verdict to give"
            options = Attribute("profile").isin([None, *modelled])
            return (Rule("profile.not-modelled", options, why=why, basis="limit"),)
        known = Domain("profile", None, (None, *PROFILES))
        return (attrs.evolve(known.rule("profile"), id="profile.unknown"),)
