"""A run in full, as tables of text for the terminal."""

from collections.abc import Iterator

import attrs

from benchmarks.results import WRONG, Row, Run, Timing
from benchmarks.targets import GROWTH_LIMIT, pays_from, verdicts

NOT_MET = "not met"


@attrs.frozen
class Table:
    """`rows` maps each heading to its cell. Headings in `words` are not columns of numbers."""

    title: str
    rows: list[dict[str, str]]
    words: tuple[str, ...] = ()

    @property
    def headings(self) -> list[str]:
        return list(dict.fromkeys(heading for row in self.rows for heading in row))

    def is_text(self, heading: str) -> bool:
        return heading in (self.headings[0], "variant", "verdict", *self.words)


def _digits(value: float | None, unit: float = 1, suffix: str = "") -> str:
    """Three significant digits, never in exponent form."""
    if value is None:
        return "-"
    value /= unit
    places = 0 if value >= 100 else 1 if value >= 10 else 2 if value >= 1 else 3
    return f"{value:.{places + (value < 0.1)}f}{suffix}"


def duration(timing: Timing | None, unit: float = 1e-3) -> str:
    if timing and timing.error:
        return "wrong" if timing.error == WRONG else "failed"
    return _digits(timing.seconds if timing else None, unit)


def times(value: float | None) -> str:
    return "-" if value is None else f"{value:.2f}x"


def _bytes(count: int | None) -> str:
    if count is None:
        return "-"
    unit, name = (2**20, " MiB") if count >= 2**20 else (2**10, " KiB")
    return _digits(count, unit, name) if count >= 2**10 else f"{count} B"


def _within(value: float | None, limit: float | None) -> str:
    return "" if value is None or limit is None else "met" if value <= limit else NOT_MET


def lead(run: Run, row: Row) -> dict[str, str]:
    floor = {"floor": _digits(row.floor, 1e-3)} if run.copy_rate else {}
    return {"row": row.name, "ours": duration(row.ours)} | floor


def _tail(row: Row) -> dict[str, str]:
    return {"variant": row.ours.how, "scratch": _bytes(row.scratch_bytes)}


def _variants(rows: list[Row], where: str) -> Table:
    def ranked(row: Row) -> str:
        timings = sorted(row.variants.values(), key=lambda t: t.seconds or float("inf"))
        return ", ".join(f"{t.how}{'*' * (t.how == row.ours.how)} {duration(t)}" for t in timings)

    cells = [{"row": row.name, "variants": ranked(row)} for row in rows if row.variants]
    return Table(f"Variants {where}, fastest first (ms; * is the one chosen)", cells, ("variants",))


def scale_tables(run: Run, scale: float) -> Iterator[Table]:
    rows, cliffs = run.select("workloads", scale), run.select("cliffs", scale)
    peers = dict.fromkeys(name for row in rows for name in row.peers)
    where = f"at scale {scale:g}"
    meaning = "; ratio is the fastest peer with the same guarantee / ours" if peers else ""
    yield Table(
        f"Workloads {where} (ms{meaning})",
        [
            lead(run, row)
            | {name: duration(row.peers.get(name)) for name in peers}
            | ({"ratio": times(row.ratio)} if peers else {})
            | _tail(row)
            for row in rows
        ],
    )
    yield Table(
        f"Cliffs {where} (ms; slowdown is against the nearest workload)",
        [
            lead(run, row)
            | {"slowdown": "exempt " * row.exempt + times(run.slowdown(row))}
            | _tail(row)
            for row in cliffs
        ],
    )
    yield _variants(rows + cliffs, where)


def sweep_tables(run: Run) -> Iterator[Table]:
    rows = run.select("sweep")
    yield Table(
        "Sizes in elements (ms; growth is from the size before; a round trip is NumPy in and out)",
        [
            lead(run, row)
            | {
                "growth": times(run.slowdown(row)),
                "round trip": duration(row.round_trip),
                "numpy": duration(row.peers.get("numpy")),
            }
            | _tail(row)
            for row in rows
        ],
    )
    yield _variants(rows, "by size")

    def summary(name: str) -> dict[str, str]:
        series = [row for row in rows if row.group == name]
        steps = [run.slowdown(row) for row in series[1:]]
        worst = None if None in steps else max(filter(None, steps), default=None)
        resident = pays_from(series, lambda row: row.ours)
        round_trip = pays_from(series, lambda row: row.round_trip)
        return {
            "series": name,
            "on the device": f"{resident:,}" if resident else "none",
            "round trip": f"{round_trip:,}" if round_trip else "none",
            "worst growth": times(worst),
            "verdict": _within(worst, GROWTH_LIMIT),
        }

    yield Table(
        f"The size from which we beat NumPy, and whether growth stays within {GROWTH_LIMIT:g}x",
        [summary(name) for name in dict.fromkeys(row.group for row in rows)],
    )


def host_tables(run: Run) -> Iterator[Table]:
    yield Table(
        "Host costs (microseconds; a first call is timed with a cold and with a warm cache)",
        [
            {
                "row": row.name,
                "ours": duration(row.ours, 1e-6),
                "limit": _digits(row.limit, 1e-6),
                "verdict": _within(row.ours.seconds, row.limit),
            }
            for row in run.select("host")
        ],
    )


def error_table(run: Run) -> Table:
    errors = [
        {"row": f"{row.name} at {row.scale:g}", "who": f"{who} {t.how}", "error": t.error}
        for row in run.rows
        # An unordered row repeats its twin's peers.
        for who, t in [
            *(("acl_py", timing) for timing in dict.fromkeys(row.our_errors)),
            *(row.peers.items() if row.ordered else ()),
        ]
        if t.error
    ]
    return Table("Errors", errors, ("who", "error"))


def closing_tables(run: Run) -> Iterator[Table]:
    yield error_table(run)
    without = f", without {', '.join(run.absent_peers)}" if run.absent_peers else ""
    yield Table(
        f"Targets whose rows were all measured{without}",
        [
            {
                "target": verdict.name,
                "scale": f"{verdict.scale:g}",
                "measured": times(verdict.value),
                "needs": f"{'<=' if verdict.at_most else '>='} {verdict.bound:g}x",
                "verdict": "met" if verdict.met else NOT_MET,
            }
            for verdict in verdicts(run)
        ],
    )


def copying(run: Run) -> str:
    return f", copying at {run.copy_rate / 1e9:,.0f} GB/s" if run.copy_rate else ""


def setting(run: Run) -> list[str]:
    """What a reader needs in order to repeat the run."""
    return [
        f"Device: {run.device} ({run.driver}){copying(run)}",
        f"Host: {run.host}",
        "Versions: " + ", ".join(f"{name} {version}" for name, version in run.versions.items()),
        *(
            [f"Not timed: {', '.join(f'{n} ({why})' for n, why in run.absent_peers.items())}"]
            if run.absent_peers
            else []
        ),
    ]
