"""Render saved benchmark results as Markdown tables and a chart."""

import argparse
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks import page
from benchmarks.results import Run
from benchmarks.tables import Table, copying


def markdown(table: Table) -> str:
    rule = [":--" if table.is_text(heading) else "--:" for heading in table.headings]
    rows = ([row.get(heading, "-") for heading in table.headings] for row in table.rows)
    lines = [table.headings, rule, *rows]
    escaped = ([cell.replace("|", r"\|") for cell in line] for line in lines)
    return f"{table.title}:\n\n" + "\n".join(f"| {' | '.join(line)} |" for line in escaped)


def _sections(runs: Sequence[Run], scales: Sequence[float] | None) -> Iterator[str]:
    """The runs of one machine, each under its command."""
    first = runs[0]
    versions = dict.fromkeys(f"{name} {v}" for run in runs for name, v in run.versions.items())
    yield f"### {first.device}"
    yield f"Runtime: {first.driver}. Host: {first.host}. {', '.join(versions)}."
    for run in runs:
        without = f", without {', '.join(run.absent_peers)}" if run.absent_peers else ""
        floors = copying(run) if any(row.peers for row in run.select("workloads")) else ""
        yield f"From `{run.command}`{without}{floors}:"
        yield from (markdown(table) for table in page.tables(run, scales) if table.rows)


def render(runs: Sequence[Run], scales: Sequence[float] | None = None) -> str:
    machines: dict[tuple[str, ...], list[Run]] = {}
    for run in runs:
        machines.setdefault((run.device, run.driver, run.host), []).append(run)
    return "\n\n".join(part for each in machines.values() for part in _sections(each, scales))


def replace_between_markers(document: str, marker: str, text: str) -> str:
    start, end = f"<!-- {marker}:start -->", f"<!-- {marker}:end -->"
    before, _, rest = document.partition(start)
    _, found, after = rest.partition(end)
    if not found:
        raise ValueError(f"the page needs {start}, followed by {end}")
    return f"{before}{start}\n\n{text}\n\n{end}{after}"


def write_between_markers(page: Path, marker: str, text: str) -> None:
    page.write_text(replace_between_markers(page.read_text("utf-8"), marker, text), "utf-8")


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
    add(
        "--scale",
        nargs="+",
        type=float,
        help="list only these scales' rows, but every scale's summary",
    )
    options = parser.parse_args(argv)
    try:
        runs = [Run.load(path) for path in options.results]
        text = render(runs, options.scale)
        if options.into:
            write_between_markers(options.into, options.marker, text)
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
