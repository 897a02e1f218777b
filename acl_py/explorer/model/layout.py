"""Where each box of a graph's picture goes. The graph flows downwards."""

from collections import defaultdict
from collections.abc import Sequence

# A box is this many columns wide. Its wire runs down the middle one, to the row above its last
# reader, so that no wire passes behind a box.
SPAN = 5
_BOX = (1 << SPAN) - 1


def place(parents: Sequence[Sequence[int]]) -> list[tuple[int, int]]:
    """Each box's first column and its row. A box comes after its parents, and lists them."""
    depths: list[int] = []
    for own in parents:
        depths.append(max((depths[each] + 1 for each in own), default=0))
    # A box sinks to just above its first reader, or every constant would be in the top row.
    rows, read_in = depths.copy(), defaultdict[int, list[int]](list)
    for box in reversed(range(len(parents))):
        rows[box] = min(read_in[box], default=rows[box] + 1) - 1
        for each in parents[box]:
            read_in[each].append(rows[box])
    columns, wires = [0] * len(parents), 0  # sets of columns are bit masks
    boxes_in, ending_in = defaultdict(list), defaultdict[int, int](int)
    for box in sorted(range(len(parents)), key=lambda box: -depths[box]):  # the trunk first
        boxes_in[rows[box]].append(box)
    for row in sorted(boxes_in):
        taken = wires = wires & ~ending_in[row]
        for box in boxes_in[row]:
            under = (columns[each] for each in sorted(parents[box], key=lambda p: -depths[p]))
            free = next((at for at in under if not taken & _BOX << at), None)
            columns[box] = column = _leftmost_gap(taken) if free is None else free
            taken |= _BOX << column
            if read_in[box]:
                wires |= (wire := 1 << column + SPAN // 2)
                ending_in[max(read_in[box])] |= wire
    return list(zip(columns, rows, strict=True))


def _leftmost_gap(taken: int) -> int:
    for _ in range(SPAN - 1):
        taken |= taken >> 1
    return (~taken & taken + 1).bit_length() - 1
