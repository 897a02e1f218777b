"""`NearMisses`: a search for configurations that break one rule and no other."""

from acl_py.testing.case import Case
from acl_py.testing.choices import Choices
from acl_py.testing.generation import Theme, accepted_config, hidden_sizes
from acl_py.testing.mutations import mutated
from acl_py.testing.oracle import Kind
from acl_py.testing.running import broken
from acl_py.validate import Config

_KEPT = 8  # configurations for each set of broken rules
_SMALL = Theme(max_elements=2**8)


class NearMisses:
    """Edits earlier configurations, favouring those that broke few rules.

    A profile's rule may be the only violation only in a corner that chance does not reach, but
    one that is a few edits from where two or three are broken.
    """

    def __init__(self, kind: Kind) -> None:
        self._kind = kind
        self._found: dict[str | None, dict[frozenset[str], list[Config]]] = {
            profile: {} for profile in (None, *kind.config_type.profiles)
        }

    def next_case(self, draw: Choices) -> Case:
        """A case to check on the host. Most are refused."""
        profile = draw.choice(list(self._found))
        found = self._found[profile]
        if not found or draw.one_in(8 if profile else 2):
            config = accepted_config(self._kind, _SMALL, draw).replace(profile=profile)
        else:
            keys = list(found)
            config = draw.choice(found[min((draw.choice(keys) for _ in range(6)), key=len)])
        for _ in range(draw.choice((1, 1, 2, 3))):
            config = mutated(config, draw)
        return Case(config, hidden=hidden_sizes(config, draw) if draw.one_in(2) else ())

    def learn(self, config: Config, draw: Choices) -> None:
        """Keep a configuration, whose case has passed, to be edited again."""
        kept = self._found[config.profile].setdefault(frozenset(broken(config.validate())), [])
        if len(kept) == _KEPT:
            del kept[draw.integer(0, _KEPT - 1)]
        kept.append(config)
