"""`Schema`: all that is declared about one operator, gathered so that it can be evaluated."""

from __future__ import annotations

import typing
from typing import TYPE_CHECKING

import attrs

from acl_py.tensor_info import TensorInfo
from acl_py.validate.attributes import Domain
from acl_py.validate.device_rules import BUFFER_SIZE, DeviceInfo
from acl_py.validate.profiles import PROFILES
from acl_py.validate.rules import Check, Evaluation, Outcome, Rule, in_order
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
    """The `Config.inferred_dst` of an operator whose result has this shape, dtype and layout.

    The shape may hold dynamic sizes, but its rank and the dtype must be known.
    """
    parts = tuple(map(as_term, (shape, dtype, layout)))

    def evaluate(scope: Scope) -> TensorInfo | None:
        sizes, element, order = [part.evaluate(scope) for part in parts]
        try:
            return TensorInfo(sizes, element, layout=None if order is UNKNOWN else order)
        except ValueError:
            return None

    return Term(evaluate, f"tensor({parts[0]}, {parts[1]})", "call", parts)


DST_OVERLAP = Rule(
    "tensor.dst-overlap",
    ~overlaps_itself(Operand("dst")),
    why="each element of dst needs an address of its own, so it cannot be a broadcast view",
    basis="limit",
)


class Schema:
    """An operator's operands, attributes and rules, read from its `Config` class.

    Attributes:
        operands: The tensors' names in order. The last is "dst".
        attributes: Each attribute's domain, by name.
    """

    def __init__(self, config_type: type[Config]) -> None:
        self._type = config_type
        hints = typing.get_type_hints(config_type, include_extras=True)
        fields = [
            each for each in attrs.fields(config_type) if each.init and each.name != "profile"
        ]
        self.operands = tuple(field.name for field in fields if not field.kw_only)
        self.attributes = {
            field.name: Domain.of(field.name, field.default, hints[field.name])
            for field in fields
            if field.kw_only
        }
        if self.operands[-1:] != ("dst",):
            raise TypeError(f"{config_type.__name__}'s last positional field must be dst")
        self._domain_rules = {
            domain.rule(config_type.op): name for name, domain in self.attributes.items()
        }
        self._inference: tuple[Rule, ...] = ()
        if config_type.inferred_dst is not None:
            describable = Rule(
                "tensor.dst-size",
                config_type.inferred_dst != None,  # noqa: E711 - this builds a term
                why="the result would have too many axes, or elements, for a tensor",
                basis="limit",
            )
            self._inference = in_order([describable])
        self._rest: dict[tuple[str | None, bool], tuple[Rule, ...]] = {}

    def rules(self, profile: object = None, *, device: bool = False) -> tuple[Rule, ...]:
        """Every rule that validation applies, in the order in which it does."""
        return (*self._domain_rules, *self._inference, *self._after_inference(profile, device))

    def scope(self, config: Config, device: DeviceInfo | None) -> Scope:
        scope: Scope = {name: getattr(config, name) for name in (*self.operands, *self.attributes)}
        scope[OPERANDS], scope["profile"], scope["device"] = self.operands, config.profile, device
        return scope

    def evaluate(self, config: Config, device: DeviceInfo | None = None) -> Evaluation:
        """Apply the rules. The scope then holds dst, if it was given or could be inferred."""
        evaluation = Evaluation(scope := self.scope(config, device))
        evaluation.run(self._domain_rules)
        evaluation.unusable.update(self._domain_rules[rule] for rule in evaluation.unsettled)
        if self._inference:
            *needed, describable = self._inference
            evaluation.run(needed)
            if scope["dst"] is None:
                assert config.inferred_dst is not None
                if evaluation.unsettled and evaluation.blocks(config.inferred_dst):
                    evaluation.unsettled[describable] = Outcome.BLOCKED
                elif (dst := config.inferred_dst.evaluate(scope)) is None:
                    evaluation.unsettled[describable] = Outcome.FAILED
                else:
                    scope["dst"] = dst
                if scope["dst"] is None:
                    evaluation.unusable.add("dst")
        evaluation.run(self._after_inference(config.profile, device is not None))
        return evaluation

    def checks(self, config: Config, device: DeviceInfo | None = None) -> tuple[Check, ...]:
        """Every rule with its outcome, the passed and the blocked ones too."""
        unsettled = self.evaluate(config, device).unsettled
        rules = self.rules(config.profile, device=device is not None)
        return tuple(Check(rule, unsettled.get(rule, Outcome.PASSED)) for rule in rules)

    def _after_inference(self, profile: object, device: bool) -> tuple[Rule, ...]:
        # All unknown profiles share one entry, so that the table stays small.
        known = profile is None or (isinstance(profile, str) and profile in PROFILES)
        key = (typing.cast("str | None", profile) if known else "", device)
        if key not in self._rest:
            declared = [*self._type.rules, DST_OVERLAP, *self._profile_rules(key[0])]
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
        known = Domain("profile", None, (None, *PROFILES), integers=False, dtypes=False)
        return (attrs.evolve(known.rule("profile"), id="profile.unknown"),)
