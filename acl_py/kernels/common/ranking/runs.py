"""The host half of runs.cl: sorted runs of each row's entries, merged into one."""

from pathlib import Path

from acl_py.integers import ceildiv
from acl_py.kernels.common.addressing import Divisor
from acl_py.kernels.common.ranking.rows import Rows, Runs
from acl_py.kernels.core.plan import resident, tasks

RUNS = Path(__file__).with_name("runs.cl")

_SHORT_RUN = 64  # what a heap sorts whole, where k is too large a share for it to pass over much


def merge(rows: Rows, runs: Runs, k: int, *, last: bool) -> Runs:
    """Merge each row's sorted runs into one of its best k. Two buffers serve all the passes."""
    shapes = [(runs.count, runs.length)]
    while shapes[-1][0] > 1:
        shapes.append((ceildiv(shapes[-1][0], 2), min(2 * shapes[-1][1], k)))
    passes = shapes[1:]
    handed_on = [count * length for count, length in (passes[:-1] if last else passes)]
    buffers = [rows.scratch(max(handed_on[turn::2])) for turn in range(min(2, len(handed_on)))]
    for number, (count, length) in enumerate(passes):
        # A long segment spreads the cost of its bisection, and a short one ends sooner.
        entries = rows.count * count * length
        segment = min(8, entries // resident(rows.job, entries)) if rows.job.gpu else 256
        segments = ceildiv(length, segment)
        runs = rows.launch(
            "merge_runs",
            rows.count * count * segments,
            *(runs.count, runs.length, Divisor(count), length, Divisor(segments), segment),
            reads=runs,
            writes=(count, length),
            last=last and count == 1,
            into=buffers[number % 2] if number < len(handed_on) else None,
        )
    return runs


def sort_by_heaps(rows: Rows, k: int) -> None:
    """Write the best k of each row, in order."""
    job, size = rows.job, rows.count * rows.length
    workers = resident(job, ceildiv(size, _SHORT_RUN)) if job.gpu else tasks(job, size)
    span = ceildiv(rows.length, ceildiv(workers, rows.count))
    if span < 8 * k:
        span = min(_SHORT_RUN, rows.length)
    count, keep = ceildiv(rows.length, span), min(k, span)
    runs = rows.launch(
        "heap_runs",
        rows.count * count,
        *(Divisor(count), span, keep, rows.scratch(count * keep)),
        reads=None,
        writes=(count, keep),
        last=count == 1,
        group=None if job.gpu else 1,
    )
    merge(rows, runs, k, last=True)
