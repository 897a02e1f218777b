"""What a run measured, and its JSON form. Times are in seconds."""

import json
from pathlib import Path
from typing import Any

import attrs

from acl_py._atomic import replacing

_FORMAT = 1
WRONG = "wrong result"
OPENCL_PEERS = ("tinygrad", "clblast")
TF32 = "torch-tf32"
APART = (*OPENCL_PEERS, TF32)  # they have columns of their own, and are no row's rivals


@attrs.frozen
class Timing:
    """A time or else an error. `how` is our variant, or the peer's idiom.

    `passed_over` holds a peer's other idioms, so that a reader can see that it got its best.
    """

    seconds: float | None = None
    how: str = ""
    error: str | None = None
    passed_over: tuple["Timing", ...] = ()

    @classmethod
    def failed(cls, error: Exception, how: str = "") -> "Timing":
        return cls(how=how, error=f"{type(error).__name__}: {' '.join(str(error).split())[:300]}")


@attrs.frozen(kw_only=True)
class Row:
    """One line of a table.

    `rivals` are the peers that give the same guarantee as this row. `nearest` names the row that a
    cliff or a step of a sweep is held against, and `baseline` is that row's time if the two were
    timed in turn. `round_trip` is NumPy in, NumPy out.
    """

    suite: str
    name: str
    group: str
    scale: float = 1.0
    ordered: bool = True
    nearest: str | None = None
    baseline: float | None = None
    exempt: bool = False
    elements: int | None = None
    operands: str = ""
    ours: Timing = Timing()
    floor: float | None = None
    limit: float | None = None
    scratch_bytes: int | None = None
    round_trip: Timing | None = None
    variants: dict[str, Timing] = attrs.field(factory=dict)
    peers: dict[str, Timing] = attrs.field(factory=dict)
    rivals: list[str] = attrs.field(factory=list)

    @property
    def rival(self) -> str | None:
        """The fastest of the rivals."""
        timed = [(seconds, name) for name in self.rivals if (seconds := self.peers[name].seconds)]
        return min(timed)[1] if timed else None

    @property
    def ratio(self) -> float | None:
        """How many times faster we are than the fastest rival."""
        return quotient(self.peers[self.rival].seconds, self.ours.seconds) if self.rival else None

    @property
    def opencl_ratio(self) -> float | None:
        """The same against the fastest OpenCL peer."""
        times = filter(None, (self.peers.get(name, Timing()).seconds for name in OPENCL_PEERS))
        return quotient(min(times, default=None), self.ours.seconds)

    @property
    def efficiency(self) -> float | None:
        return quotient(self.floor, self.ours.seconds)

    @property
    def our_errors(self) -> list[Timing]:
        return [t for t in (self.ours, self.round_trip, *self.variants.values()) if t and t.error]


@attrs.define(kw_only=True)
class Run:
    """`absent_peers` says why each peer that belongs on this kind of device was not timed.

    A CPU has no `copy_rate`, and so its rows have no floor: its caches beat a large copy.
    """

    command: str
    device: str
    kind: str
    driver: str
    host: str
    versions: dict[str, str]
    copy_rate: float | None
    absent_peers: dict[str, str] = attrs.field(factory=dict)
    rows: list[Row] = attrs.field(factory=list)

    def select(self, suite: str, scale: float | None = None) -> list[Row]:
        return [row for row in self.rows if row.suite == suite and scale in (None, row.scale)]

    @property
    def scales(self) -> list[float]:
        return list(dict.fromkeys(row.scale for row in self.select("workloads")))

    def slowdown(self, row: Row) -> float | None:
        """A row's time over that of its nearest row."""
        found = (r for r in self.rows if (r.name, r.scale) == (row.nearest, row.scale))
        return quotient(
            row.ours.seconds, row.baseline or next((r.ours.seconds for r in found), None)
        )

    def save(self, path: Path) -> None:
        """Replace the file in one step, so that a run killed at any moment leaves a whole one."""
        with replacing(path) as draft:
            draft.write_text(json.dumps({"format": _FORMAT, **attrs.asdict(self)}, indent=1) + "\n")

    @classmethod
    def load(cls, path: Path) -> "Run":
        fields = json.loads(path.read_text())
        if not isinstance(fields, dict) or fields.pop("format", None) != _FORMAT:
            raise ValueError(f"{path} is not a benchmark result of format {_FORMAT}")
        fields["rows"] = [_row(row) for row in fields["rows"]]
        if fields.get("kind") == "cpu":
            fields["copy_rate"] = None
        return cls(**fields)


def _timing(fields: dict[str, Any]) -> Timing:
    fields["passed_over"] = tuple(map(_timing, fields["passed_over"]))
    return Timing(**fields)


def _row(fields: dict[str, Any]) -> Row:
    for key in ("ours", "round_trip"):
        fields[key] = fields[key] and _timing(fields[key])
    for key in ("variants", "peers"):
        fields[key] = {name: _timing(timing) for name, timing in fields[key].items()}
    return Row(**fields)


def quotient(top: float | None, bottom: float | None) -> float | None:
    return None if top is None or bottom is None else top / bottom
