"""`NearMisses`: a search for configurations that break one rule and no other."""

from acl_py.testing.case import Case
from acl_py.testing.choices import Choices
from acl_py.testing.generation import Theme, accepted_config, hidden_sizes
from acl_py.testing.mutations import mutated
from acl_py.testing.oracle import Kind
from acl_py.testing.running import broken
from acl_py.validate import Config

_KEPT = 8  # configurations for each set of broken rules
_CLIMB = 12  # edits tried on the way to one case
_SMALL = Theme(max_elements=2**8)

Found = dict[frozenset[str], list[Config]]


class NearMisses:
    """Edits accepted configurations, and earlier near misses.

    A profile's rule may be the only violation just in a corner that chance does not reach. So
    while a rule has been broken only along with others, some cases try to repair those others.
    """

    def __init__(self, kind: Kind) -> None:
        self._kind = kind
        self._waiting = list(kind.cases.too_large)
        self._found: dict[str | None, Found] = {
            profile: {} for profile in (None, *kind.config_type.profiles)
        }

    def next_case(self, draw: Choices) -> Case:
        """A case to check on the host. Most are refused."""
        if self._waiting:
            return Case(self._waiting.pop())
        profile = draw.choice([None, *self._found])
        found = self._found[profile]
        near = [rules for rules in found if len(rules) <= 1]
        if not near or draw.one_in(6 if profile else 2):
            config = accepted_config(self._kind, _SMALL, draw).replace(profile=profile)
        else:
            config = draw.choice(found.get(frozenset()) or found[draw.choice(near)])
            config = draw.choice(found[draw.choice(near)]) if draw.one_in(3) else config
        for _ in range(draw.choice((1, 1, 1, 2, 3))):
            config = mutated(config, draw)
        if found and draw.one_in(2):
            config = self._isolated(found, draw) or config
        return Case(config, hidden=hidden_sizes(config, draw) if draw.one_in(2) else ())

    def learn(self, config: Config, draw: Choices) -> None:
        """Keep a configuration, whose case has passed, to be edited again."""
        kept = self._found[config.profile].setdefault(frozenset(broken(config.validate())), [])
        if len(kept) == _KEPT:
            del kept[draw.integer(0, _KEPT - 1)]
        kept.append(config)

    def _isolated(self, found: Found, draw: Choices) -> Config | None:
        """A step toward breaking alone a rule that has not been, or toward breaking none."""
        alone = {
            rule
            for each in self._found.values()
            for rules in each
            for rule in rules
            if len(rules) == 1
        }
        goals = [{rule} for rule in sorted(set().union(*found) - alone)]
        goals += [set()] * (frozenset() not in found)
        if not goals:
            return None
        goal = draw.choice(goals)
        starts = [rules for rules in found if goal <= rules]
        fewest = min(map(len, starts)) + draw.one_in(3)
        rules = draw.choice([rules for rules in starts if len(rules) <= fewest])
        config, count = draw.choice(found[rules]), len(rules)
        for _ in range(_CLIMB):
            now = broken((edited := mutated(config, draw)).validate())
            if goal <= now and len(now) <= count:
                config, count = edited, len(now)
        return config
