"""`NearMisses`: a search for configurations that break one rule and no other."""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from acl_py.testing.case import Case, Failure
from acl_py.testing.generate.cases import Target, hidden_sizes
from acl_py.testing.generate.draw import Choices
from acl_py.testing.generate.edits import edited, listed_edits
from acl_py.testing.generate.search import search
from acl_py.testing.signature import KernelType
from acl_py.validate import Config
from acl_py.validate.rules import Outcome

_ROUND = 45  # cases between updates of the corpus
_KEPT = 8  # configurations of each score
_SWEPT = 2  # for each profile and round, accepted configurations whose listed edits are validated
_CLIMB = 12  # edits tried on the way to one case
_PATIENCE = 10  # rounds with one goal, after which it is tried ever less often


class _Score(NamedTuple):
    """How far a configuration is from acceptance. A blocked rule may hide a violation."""

    broken: frozenset[str]
    distance: int

    @classmethod
    def of(cls, config: Config) -> "_Score":
        try:
            unsettled = config.schema().evaluate(config).unsettled
        except Exception as error:
            raise Failure.of(error, "validate", Case(config)) from error
        errors = {rule.id: found for rule, found in unsettled.items() if rule.severity == "error"}
        return cls(frozenset(r for r in errors if errors[r] is Outcome.FAILED), len(errors))


_ACCEPTED = _Score(frozenset(), 0)


class NearMisses:
    """Edits accepted configurations, and a corpus of earlier near misses.

    A profile's rule may be the only violation just in a corner that chance does not reach. So
    while a rule has been broken only along with others, some cases try to repair those others.
    And validating is cheaper than a case, so edits are swept for a rule that has not been alone.
    """

    def __init__(self, kernel: KernelType) -> None:
        self._fresh = Target(kernel, max_elements=2**8)
        self._too_large = kernel.cases.too_large
        self._drawn: list[Config] = []
        self._promising: list[Config] = []
        self._alone: set[str] = set()
        self._rounds: Counter[frozenset[str]] = Counter()
        self._goals: dict[str | None, list[frozenset[str]]] = {}
        self._corpus: dict[str | None, dict[_Score, list[Config]]] = {
            profile: {} for profile in (None, *kernel.config_type.profiles)
        }

    def search(
        self,
        check: Callable[[Case], object],
        examples: int,
        seed: object,
        shrinks: Callable[[Failure], bool] = lambda failure: True,
    ) -> None:
        """Check so many cases on the host. Most are refused."""
        for done in range(0, examples, _ROUND):
            count = min(_ROUND, examples - done)
            search(self._case, check, examples=count, seed=(seed, done), shrinks=shrinks)
            self._update()

    def _case(self, draw: Choices) -> Case:
        if self._too_large and draw.one_in(20):
            return Case(draw.choice(self._too_large))
        profile = draw.choice([None, *self._corpus])
        if self._promising and draw.one_in(3):
            config: Config | None = draw.choice(self._promising)
        else:
            config = self._climbed(profile, draw) if draw.one_in(2) else None
        if config is None:
            config = self._start(profile, draw)
            for _ in range(draw.choice((1, 1, 1, 2, 3))):
                self._drawn.append(config)
                _Score.of(config := edited(config, draw))
        self._drawn.append(config)
        return Case(config, hidden=hidden_sizes(config, draw) if draw.one_in(2) else ())

    def _update(self) -> None:
        """Add what was drawn to the corpus. Not during a search, as shrinking replays draws."""
        accepted: dict[str | None, list[Config]] = {}
        for config in self._drawn:
            kept = self._corpus[config.profile].setdefault(score := _Score.of(config), [])
            if config not in kept:
                kept[:] = [*kept, config][-_KEPT:]
            if len(score.broken) == 1:
                self._alone |= score.broken
            elif score == _ACCEPTED:
                accepted.setdefault(config.profile, []).append(config)
        swept = {
            _Score.of(edit).broken: edit
            for configs in accepted.values()
            for config in configs[-_SWEPT:]
            for edit in listed_edits(config)
        }
        self._promising = [c for ids, c in swept.items() if len(ids) == len(ids - self._alone) == 1]
        self._drawn.clear()
        for profile, found in self._corpus.items():
            seen = {rule for score in found for rule in score.broken}
            goals = [frozenset([rule]) for rule in sorted(seen - self._alone)]
            if found and _ACCEPTED not in found:  # all else is an edit or two from there
                goals += [_ACCEPTED.broken] * (1 + len(goals))
            self._goals[profile] = goals
            self._rounds.update(set(goals))

    def _start(self, profile: str | None, draw: Choices) -> Config:
        found = self._corpus[profile]
        near = [score for score in found if len(score.broken) <= 1]
        if not near or not draw.integer(0, 3 if profile else 1):
            return self._fresh.config(draw).replace(profile=profile)
        accepted = _ACCEPTED in found and not draw.one_in(3)
        return draw.choice(found[_ACCEPTED if accepted else draw.choice(near)])

    def _climbed(self, profile: str | None, draw: Choices) -> Config | None:
        """A step toward breaking alone a rule that has not been, or toward breaking none."""
        found, goals = self._corpus[profile], self._goals.get(profile)
        if not goals or not draw.one_in(1 + self._rounds[goal := draw.choice(goals)] // _PATIENCE):
            return None
        starts = [score for score in found if goal <= score.broken]
        nearest = min(score.distance for score in starts) + draw.one_in(3)
        best = draw.choice([score for score in starts if score.distance <= nearest])
        config = draw.choice(found[best])
        for _ in range(_CLIMB):
            score = _Score.of(other := edited(config, draw))
            if goal <= score.broken and score.distance <= best.distance:
                config, best = other, score
        return config
