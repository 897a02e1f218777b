"""Render saved benchmark results as Markdown tables and a chart."""

import argparse
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks import tables
from benchmarks.results import Run


def _markdown(table: tables.Table) -> str:
    rule = [":--" if table.is_text(heading) else "--:" for heading in table.headings]
    lines = [table.headings, rule, *(list(row.values()) for row in table.rows)]
    escaped = ([cell.replace("|", r"\|") for cell in line] for line in lines)
    return f"{table.title}:\n\n" + "\n".join(f"| {' | '.join(line)} |" for line in escaped)


def _sections(run: Run, scales: Sequence[float] | None) -> Iterator[str]:
    yield f"### {run.device}"
    yield "\n".join(f"- {line}" for line in (*tables.setting(run), f"Command: `{run.command}`"))
    chosen = [scale for scale in run.scales if scales is None or scale in scales]
    shown = [
        *tables.closing_tables(run),
        *(table for scale in chosen for table in tables.scale_tables(run, scale)),
        *(tables.idiom_table(run, scale) for scale in chosen[:1]),
        *tables.sweep_tables(run),
        *tables.host_tables(run),
    ]
    # Without peers, the workloads were timed only for the cliffs to be compared with.
    if not any(row.peers for row in run.rows if row.suite == "workloads") and any(
        row.suite == "cliffs" for row in run.rows
    ):
        shown = [table for table in shown if not table.title.startswith(("Workloads", "What was"))]
    yield from (_markdown(table) for table in shown if table.rows)


def render(runs: Sequence[Run], scales: Sequence[float] | None = None) -> str:
    return "\n\n".join(section for run in runs for section in _sections(run, scales))


def replace_between_markers(page: str, marker: str, text: str) -> str:
    start, end = f"<!-- {marker}:start -->", f"<!-- {marker}:end -->"
    before, _, rest = page.partition(start)
    _, found, after = rest.partition(end)
    if not found:
        raise ValueError(f"the page needs {start}, followed by {end}")
    return f"{before}{start}\n\n{text}\n\n{end}{after}"


def main(argv: Sequence[str]) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.report", description=__doc__)
    add = parser.add_argument
    add("results", nargs="+", type=Path, metavar="RESULT.json")
    add("--chart", type=Path, metavar="FILE.svg", help="draw the ratios at each run's first scale")
    add("--into", type=Path, metavar="FILE.md", help="put the tables between this page's markers")
    add(
        "--marker",
        default="benchmarks",
        help="the markers are <!-- MARKER:start --> and <!-- MARKER:end -->; default: %(default)s",
    )
    add("--scale", nargs="+", type=float, help="list only these scales' rows, but all targets")
    options = parser.parse_args(argv)
    try:
        runs = [Run.load(path) for path in options.results]
        text = render(runs, options.scale)
        if options.into:
            page = replace_between_markers(options.into.read_text("utf-8"), options.marker, text)
            options.into.write_text(page, "utf-8")
        else:
            print(text)
        if options.chart:
            # Only the chart needs matplotlib.
            from benchmarks.chart import draw

            draw(runs, options.chart)
    except (OSError, ValueError) as error:
        parser.error(str(error))


if __name__ == "__main__":
    main(sys.argv[1:])
