"""`NearMisses`: a search for configurations that break one rule and no other."""

from collections import Counter
from typing import NamedTuple

from acl_py.testing.case import Case, Failure
from acl_py.testing.choices import Choices
from acl_py.testing.generation import Theme, accepted_config, hidden_sizes
from acl_py.testing.mutations import mutated
from acl_py.testing.oracle import Kind
from acl_py.validate import Config
from acl_py.validate.rules import Outcome

_KEPT = 8  # configurations of each standing
_CLIMB = 12  # edits tried on the way to one case
_PATIENCE = 100  # climbs toward one goal, after which it is tried ever less often
_SMALL = Theme(max_elements=2**8)


class _Standing(NamedTuple):
    """How far a configuration is from acceptance. A blocked rule may hide a violation."""

    broken: frozenset[str]
    distance: int

    @classmethod
    def of(cls, config: Config) -> "_Standing":
        try:
            unsettled = config.schema().evaluate(config).unsettled
        except Exception as error:
            raise Failure.of(error, "validate", Case(config)) from error
        errors = {rule.id: found for rule, found in unsettled.items() if rule.severity == "error"}
        return cls(frozenset(r for r in errors if errors[r] is Outcome.FAILED), len(errors))


_ACCEPTED = _Standing(frozenset(), 0)


class NearMisses:
    """Edits accepted configurations, and earlier near misses.

    A profile's rule may be the only violation just in a corner that chance does not reach. So
    while a rule has been broken only along with others, some cases try to repair those others.
    """

    def __init__(self, kind: Kind) -> None:
        self._kind = kind
        self._waiting = list(kind.cases.too_large)
        self._alone: set[str] = set()
        self._climbs: Counter[frozenset[str]] = Counter()
        self._found: dict[str | None, dict[_Standing, list[Config]]] = {
            profile: {} for profile in (None, *kind.config_type.profiles)
        }

    def next_case(self, draw: Choices) -> Case:
        """A case to check on the host. Most are refused."""
        if self._waiting:
            return Case(self._waiting.pop())
        profile = draw.choice([None, *self._found])
        config = self._climbed(profile, draw) if draw.one_in(2) else None
        if config is None:
            config = self._start(profile, draw)
            for _ in range(draw.choice((1, 1, 1, 2, 3))):
                self._note(config, draw)
                config = mutated(config, draw)
        self._note(config, draw)
        return Case(config, hidden=hidden_sizes(config, draw) if draw.one_in(2) else ())

    def _start(self, profile: str | None, draw: Choices) -> Config:
        found = self._found[profile]
        near = [standing for standing in found if len(standing.broken) <= 1]
        if not near or draw.one_in(4 if profile else 2):
            return accepted_config(self._kind, _SMALL, draw).replace(profile=profile)
        accepted = _ACCEPTED in found and not draw.one_in(3)
        return draw.choice(found[_ACCEPTED if accepted else draw.choice(near)])

    def _note(self, config: Config, draw: Choices) -> None:
        standing = _Standing.of(config)
        kept = self._found[config.profile].setdefault(standing, [])
        if config not in kept:
            if len(kept) == _KEPT:
                del kept[draw.integer(0, _KEPT - 1)]
            kept.append(config)
        if len(standing.broken) == 1:
            self._alone |= standing.broken

    def _climbed(self, profile: str | None, draw: Choices) -> Config | None:
        """A step toward breaking alone a rule that has not been, or toward breaking none."""
        found = self._found[profile]
        seen = {rule for standing in found for rule in standing.broken}
        goals = [frozenset([rule]) for rule in sorted(seen - self._alone)]
        if found and _ACCEPTED not in found:
            goals += [_ACCEPTED.broken] * (1 + len(goals))  # all else is an edit or two from there
        if not goals or not draw.one_in(1 + self._climbs[goal := draw.choice(goals)] // _PATIENCE):
            return None
        self._climbs[goal] += 1
        starts = [standing for standing in found if goal <= standing.broken]
        nearest = min(standing.distance for standing in starts) + draw.one_in(3)
        best = draw.choice([standing for standing in starts if standing.distance <= nearest])
        config = draw.choice(found[best])
        for _ in range(_CLIMB):
            standing = _Standing.of(edited := mutated(config, draw))
            if goal <= standing.broken and standing.distance <= best.distance:
                config, best = edited, standing
        return config
