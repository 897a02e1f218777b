"""The chart: how many times faster or slower than its rival each workload is."""

from collections.abc import Sequence
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from benchmarks.results import Run

_WON, _LOST = "#0072b2", "#d55e00"


def _ratios(run: Run) -> dict[str, float]:
    rows = [row for scale in run.scales[:1] for row in run.select("workloads", scale)]
    return {row.name: row.ratio for row in rows if row.ratio}


def draw(runs: Sequence[Run], path: Path) -> None:
    """One panel for each run that timed a peer."""
    panels = [(run.device, ratios) for run in runs if (ratios := _ratios(run))]
    if not panels:
        raise ValueError("no result has a peer's time, so there is no ratio to draw")
    names = list(dict.fromkeys(name for _, ratios in panels for name in ratios))
    figure = Figure((2.5 + 4 * len(panels), 1.2 + 0.25 * len(names)), layout="constrained")
    (row,) = figure.subplots(1, len(panels), sharey=True, squeeze=False)
    for axes, (device, ratios) in zip(row, panels, strict=True):
        values = list(ratios.values())
        # On a log axis with bars from 1, a loss is as long as the same win.
        bars = axes.barh(
            [names.index(name) for name in ratios],
            [value - 1 for value in values],
            left=1,
            color=[_WON if value >= 1 else _LOST for value in values],
        )
        axes.bar_label(bars, [f"{value:.2f}x" for value in values], padding=3, fontsize=8)
        axes.axvline(1, color="black", linewidth=0.8)
        axes.set_xscale("log", base=2)
        axes.set_xlim(min(1, *values) / 2.5, max(1, *values) * 2.5)
        axes.xaxis.set_major_formatter("{x:.3g}x")
        axes.locator_params("x", numticks=6)
        axes.set_title(device, fontsize=10)
        axes.spines[["top", "right"]].set_visible(False)
    row[0].set_yticks(range(len(names)), names, fontsize=9)
    row[0].set_ylim(len(names) - 0.4, -0.6)
    figure.supxlabel("Speed against the fastest peer with the same guarantee", fontsize=10)
    # With a fixed salt and no date, the same results give the same file.
    with matplotlib.rc_context({"svg.hashsalt": "acl_py", "svg.fonttype": "none"}):
        figure.savefig(path, metadata={"Date": None})
