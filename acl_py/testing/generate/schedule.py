"""`BatchSchedule`: the combination and the variant of each batch of an operator."""

from collections.abc import Iterator, Sequence

import attrs
from hypothesis import assume

from acl_py.kernels.core.selector import has_work
from acl_py.testing.generate.cases import Target
from acl_py.testing.generate.combinations import Combination, in_covering_order
from acl_py.testing.generate.draw import Choices
from acl_py.testing.generate.search import ATTEMPTS, sample
from acl_py.testing.signature import job_of

FIRST_BATCH = 27  # cases, which take about as long as compiling for them
_QUICK_ATTEMPTS = 40


class BatchSchedule:
    """Numbered steps. Each follows from its number and the seed, so processes can share them out.

    The first pass takes each combination once. To compile little, a step forces one variant, each
    in turn; only the step after the last variant's first turn leaves the choice to the selector
    and runs all that are capable. In later passes every other step does. The cases of an opening
    step share their programs, even where more than the combination selects those.

    Attributes:
        variants: Those to force.
        opening: The steps after which each variant has had its turn, and the selector too.
        length: The steps of one pass.
    """

    def __init__(self, base: Target, combinations: Sequence[Combination], seed: int) -> None:
        self._base, self._seed = base, seed
        self._combinations = in_covering_order(combinations, seed)
        every = [each.name for each in base.kernel.variants]
        self.variants = every if base.variant is None else [base.variant]
        self.opening = len(self.variants) + (base.variant is None)
        self.length = max(len(combinations), self.opening)

    def targets(self, step: int) -> Iterator[Target]:
        """One for the step's combination, if any variant can run it.

        A variant that cannot run it on its first turn also gets a combination that it can run.
        """
        passes, at = divmod(step, self.length)
        combination = self._combinations[at % len(self._combinations)]
        turn = (at + passes) % len(self.variants)
        variants: list[str | None] = [*self.variants[turn:], *self.variants[:turn]]
        if step == len(self.variants) or (passes and (at + passes) % 2):
            variants = [self._base.variant]
        for variant in variants:
            attempts = ATTEMPTS if len(self._combinations) == 1 and not passes else _QUICK_ATTEMPTS
            if target := self._reached([combination], variant, attempts, step):
                yield target
                break
        if step < len(self.variants) and (target is None or variant != variants[0]):
            others = [each for each in self._combinations if each is not combination]
            if others and (target := self._reached(others, variants[0], ATTEMPTS, step)):
                yield target

    def _reached(
        self, among: Sequence[Combination], variant: str | None, attempts: int, step: int
    ) -> Target | None:
        def reach(draw: Choices) -> Target:
            target = attrs.evolve(self._base, fixed=draw.choice(among), variant=variant)
            config = target.config(draw)
            # Any variant can run a call with nothing to do, which says nothing of the combination.
            assume(variant is None or has_work(job_of(config, target.device)))
            return attrs.evolve(target, like=config) if step < self.opening else target

        return next(iter(sample(reach, 1, attempts=attempts, seed=(self._seed, step))), None)
