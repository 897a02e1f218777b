"""A configured kernel: its variants, the reason for each, and its launches."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from acl_py.display import markup
from acl_py.display.markup import Html, badge, code, counted, join, line, muted, table, tag


class ShownLaunch(NamedTuple):
    kernel: str
    global_size: Sequence[int]
    local_size: Sequence[int]
    file: str
    options: Sequence[str]


def variants(
    title: str,
    device: str,
    chosen: str,
    reasons: Mapping[str, str],
    capable: Collection[str],
    launches: Sequence[ShownLaunch],
    scratch_bytes: int,
    *more: str,
) -> Html:
    """`more` is shown between the title and the variants."""
    rows = [
        (
            tag("span", code(name), style="white-space:nowrap"),
            standing(name == chosen, name in capable),
            reasons[name] if name == chosen else muted(reasons[name]),
        )
        for name in dict.fromkeys([chosen, *capable, *reasons])
    ]
    steps = [
        (
            tag("span", code(each.kernel), style="white-space:nowrap"),
            *(
                tag("span", " x ".join(f"{n:,}" for n in sizes), style="white-space:nowrap")
                for sizes in (each.global_size, each.local_size)
            ),
            join([code(each.file), muted(code(" ".join(each.options)))], " "),
        )
        for each in launches
    ]
    scratch = counted(scratch_bytes, "byte")
    return markup.card(
        [tag("b", title), muted(f"on {device}")],
        *more,
        table(rows, ("variant", "", "why")),
        markup.folded(
            muted(
                f"{len(steps)} {'launch' if len(steps) == 1 else 'launches'}, {scratch} of scratch"
            ),
            table(steps, ("kernel", "global", "local", "program")) if steps else line(),
        ),
    )


def standing(chosen: bool, capable: bool) -> Html:
    if chosen:
        return badge("chosen", markup.GREEN)
    return badge("capable", markup.BLUE) if capable else badge("unable", markup.GREY)
