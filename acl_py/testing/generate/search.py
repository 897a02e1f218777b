"""Running Hypothesis as a library: to look for a failure and shrink it, or to take a sample."""

import contextlib
import itertools
import math
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import hypothesis
from hypothesis import Phase
from hypothesis import strategies as st
from hypothesis.errors import Flaky, Unsatisfiable

from acl_py.testing.case import Failure
from acl_py.testing.generate.draw import Choices

T = TypeVar("T")

# From the tenth example of a run on, most are near copies of the one before. A case on the device
# costs too much for that, so a search is many short runs.
_RUN = 9
_SHRINKING_CHECKS = 1500
ATTEMPTS = 3000  # rejections in a row, after which what is wanted counts as out of reach
_SETTINGS = hypothesis.settings(
    backend="hypothesis",
    database=None,
    deadline=None,
    derandomize=False,
    phases=(Phase.generate, Phase.shrink),
    print_blob=False,
    report_multiple_bugs=False,
    suppress_health_check=list(hypothesis.HealthCheck),
    verbosity=hypothesis.Verbosity.quiet,
)


class _Enough(BaseException):
    """Hypothesis would take an Exception for a failure."""


def search(
    make: Callable[[Choices], T],
    check: Callable[[T], object],
    *,
    examples: int,
    seed: object,
    attempts: int = ATTEMPTS,
    shrinks: Callable[[Failure], bool] = lambda failure: True,
    seconds: float = math.inf,
) -> None:
    """Check what `make` draws, and raise the smallest `Failure` that is like the first.

    Args:
        make: May call `hypothesis.reject`.
        attempts: After so many rejections in a row, it stops short of `examples`.
        shrinks: Is given the first failure at once, and says whether to shrink it.
        seconds: It also stops short after this much processor time, beyond that of the first few
            examples, which compile.
    """
    failures: list[Failure] = []
    example: T | Failure  # not an argument of the test, which Hypothesis would print in full
    checked, rejected, is_first = 0, 0, True

    @st.composite
    def drawn(draw: st.DrawFn) -> None:
        nonlocal rejected, example
        if (rejected := rejected + 1) > attempts and not failures:
            raise _Enough
        try:
            example = make(Choices(draw))
        except Failure as failure:
            example = failure

    def test(_: None) -> None:
        nonlocal checked, rejected, is_first
        if is_first:  # of its run, and so the simplest, which would be checked over and over
            is_first = False
            return
        checked, rejected = checked + 1, 0
        if failures and checked > _SHRINKING_CHECKS:
            raise _Enough
        try:
            if isinstance(example, Failure):
                raise example
            check(example)
        except Failure as failure:
            if not failures or failure.signature == failures[0].signature:
                failures.append(failure)
                if len(failures) == 1:
                    checked = 0 if shrinks(failure) else _SHRINKING_CHECKS
                raise

    def explore() -> None:
        nonlocal is_first
        deadline = math.inf
        # A race fails only now and then, which Hypothesis calls flaky. It still counts.
        with contextlib.suppress(_Enough, Failure, Flaky):
            for run in itertools.takewhile(lambda _: checked < examples, itertools.count()):
                is_first, count = True, min(_RUN, examples - checked + 1)
                settings = hypothesis.settings(_SETTINGS, max_examples=count)
                with contextlib.suppress(Unsatisfiable):
                    hypothesis.seed(f"{seed} {run}")(settings(hypothesis.given(drawn())(test)))()
                if (deadline := min(deadline, time.process_time() + seconds)) < time.process_time():
                    break

    if hypothesis.currently_in_test_context():  # it refuses to nest tests within one thread
        with ThreadPoolExecutor() as pool:
            pool.submit(explore).result()
    else:
        explore()
    if failures:
        raise min(reversed(failures), key=lambda failure: failure.case.bulk)


def sample(
    make: Callable[[Choices], T], count: int, *, seed: object, attempts: int = ATTEMPTS
) -> list[T]:
    """Up to `count` of what `make` draws."""
    found: list[T] = []
    search(make, found.append, examples=count, attempts=attempts, seed=seed)
    return found
