"""An assessment for a terminal, and as HTML."""

from collections.abc import Iterator, Sequence

from acl_py.display import markup
from acl_py.display.markup import counted, tag
from acl_py.onnx.nodes import quoted, spelled
from acl_py.onnx.porting.batches import Batching
from acl_py.onnx.porting.measures import Measures
from acl_py.onnx.porting.targets import Cause, Destination
from acl_py.onnx.report import Verdict, explain, listed

_COLOURS = {
    Verdict.ACCEPTED: markup.GREEN,
    Verdict.WARNING: markup.AMBER,
    Verdict.DEFERRED: markup.BLUE,
    Verdict.REFUSED: markup.RED,
    Verdict.NOT_CHECKED: markup.GREY,
}
_Rows = list[list[str]]


def _bytes(count: int) -> str:
    power = min(max(count.bit_length() - 1, 0) // 10, 4)
    return f"{count / 1024**power:,.1f} {' KMGT'[power]}iB" if power else f"{count} B"


def _share(part: int, whole: int) -> str:
    """Never 0% of something, nor 100% of less than all."""
    if part in (0, whole):
        return f"{part:,}" + f" ({part // whole:.0%})" if whole else "0"
    return f"{part:,} ({min(max(part / whole, 0.001), 0.999):.1%})"


def _name(target: Destination) -> str:
    return (
        target.name if target.name.isprintable() and len(target.name) < 120 else quoted(target.name)
    )


def _model(measures: Measures, batching: Batching, first: Destination) -> _Rows:
    work, least = measures.multiply_adds, "" if measures.exact else "at least "
    folded = len(first.report.nodes) - len(work)
    return [
        ["nodes", f"{len(work):,} that compute, and {folded:,} that fold to constants"],
        ["multiply-adds", f"{least}{sum(work.values()):,}"],
        ["weights", _bytes(measures.weight_bytes)],
        ["peak activations", least + _bytes(measures.peak_bytes)],
        *[["sizes", "some are not known, and count as 0: try --shape"]] * (not measures.exact),
        ["same bits at any batch size", str(batching)],
    ]


def _side_by_side(measures: Measures, targets: Sequence[Destination]) -> _Rows:
    work = measures.multiply_adds
    rows = [["target", "nodes taken", "multiply-adds taken", "partitions", "bytes crossing"]]
    rows[0] += ["memory"] * (sized := any(target.memory is not None for target in targets))
    for target in targets:
        on = sum(each.on_target for each in target.partitions)
        memory = "-" if target.memory is None else _bytes(target.memory)
        rows.append(
            [
                _name(target),
                _share(target.taken.nodes, len(work)),
                _share(target.taken.multiply_adds, sum(work.values())),
                f"{on:,} on it, {len(target.partitions) - on:,} off",
                _bytes(target.crossing_bytes),
                *[memory + ": TOO LITTLE" * (not target.fits(measures))] * sized,
            ]
        )
    return [list(row) for row in zip(*rows, strict=True)]


def _wins(cause: Cause, whole: int) -> str:
    wins, blocks = (
        counted(each.nodes, "node")
        + f" with {_share(each.multiply_adds, whole)} multiply-adds" * bool(each.multiply_adds)
        for each in (cause.wins, cause.blocks)
    )
    if cause.wins == cause.blocks:
        return wins
    return (
        f"{wins}; with other repairs, {blocks}"
        if cause.wins.nodes
        else f"with other repairs, {blocks}"
    )


def _remarks(target: Destination) -> str:
    """On the nodes that are neither simply accepted nor refused."""
    return explain(node for node in target.report.nodes if node.verdict is not Verdict.REFUSED)


def _aligned(rows: _Rows) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def text(measures: Measures, batching: Batching, targets: Sequence[Destination]) -> str:
    whole, several = sum(measures.multiply_adds.values()), len(targets) > 1

    def parts() -> Iterator[str]:
        for target in targets:
            yield f"== {_name(target)}" * several
            yield _remarks(target)
            for cause in target.causes:
                lines = (*cause.example._explanation(), f"  wins:  {_wins(cause, whole)}")
                yield "\n  ".join([f"refused: {listed(cause.nodes)}", *lines])
            yield "\n".join(target.report._table())
        yield _aligned(_model(measures, batching, targets[0]))
        yield _aligned(_side_by_side(measures, targets))
        yield "\n".join(
            f"{_name(each)}: " * (each.memory is not None) + each.report._summary()
            for each in targets
        )

    return "\n\n".join(filter(None, parts()))


def html(measures: Measures, batching: Batching, targets: Sequence[Destination]) -> str:
    head, *rows = _side_by_side(measures, targets)
    return markup.text(
        markup.card(["The model"], markup.table(_model(measures, batching, targets[0]))),
        markup.card(["Targets"], markup.table(rows, head)),
        *(_target(target, measures) for target in targets),
    )


def _target(target: Destination, measures: Measures) -> str:
    whole, report = sum(measures.multiply_adds.values()), target.report
    causes = (
        markup.note(
            markup.RED,
            markup.line(tag("b", spelled(cause.example.op)), f" wins {_wins(cause, whole)}"),
            markup.listing("\n".join(cause.example._explanation())),
            markup.muted(listed(cause.nodes)),
        )
        for cause in target.causes
    )
    nodes = {node.index: node for node in report.nodes}
    partitions = [
        [
            "the target" if each.on_target else "the host",
            _share(each.multiply_adds, whole),
            _bytes(each.bytes_in),
            listed([nodes[index] for index in each.nodes]),
        ]
        for each in target.partitions
    ]
    remarks = _remarks(target)
    verdict = report.verdict if target.fits(measures) else Verdict.REFUSED
    return markup.card(
        [tag("b", _name(target)), markup.badge(verdict, _COLOURS[verdict])],
        markup.line(report._summary()),
        *[markup.line("What each repair wins back, most first:", gap=8)] * bool(target.causes),
        *causes,
        *[markup.folded("Warnings, and what is undecided", markup.listing(remarks))]
        * bool(remarks),
        markup.folded(
            counted(len(partitions), "partition"),
            markup.table(partitions, ["runs on", "multiply-adds", "bytes in", "nodes"]),
        ),
        markup.folded("Operators", markup.listing("\n".join(report._table()))),
    )


def page(title: str, body: str) -> str:
    head = markup.Html(
        '<meta charset="utf-8"><meta name="viewport" content="width=device-width">'
        '<meta name="color-scheme" content="light dark">'
    )
    heading = markup.text(tag("h2", title))
    content = tag("head", head, tag("title", title)), tag("body", heading, markup.Html(body))
    return f"<!doctype html>\n{tag('html', *content, lang='en')}\n"
