"""Integer division that rounds up."""


def ceildiv(count: int, each: int) -> int:
    return -(-count // each)


def round_up(count: int, multiple: int) -> int:
    return ceildiv(count, multiple) * multiple
