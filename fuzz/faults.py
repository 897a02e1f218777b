"""Faults to plant in the real kernels, each with the restrictions that keep its search short."""

import math
from collections.abc import Callable
from pathlib import Path

import attrs

import acl_py as acl
from acl_py.kernels import addressing, prepared
from acl_py.kernels.plan import Plan
from acl_py.runtime.plan import Build
from fuzz.operators import OPERATORS


@attrs.frozen
class Fault:
    """`plant` takes a `pytest.MonkeyPatch`. `breaks` is the property that should report it."""

    op: str
    plant: Callable
    breaks: str
    restrictions: dict

    @property
    def kernel(self):
        return OPERATORS[self.op]


def fault(op, plant, breaks="equals-reference", variant="general", dtype="float32", **given):
    options = {name: given.pop(name) for name in ("where", "wide") if name in given}
    return Fault(
        op, plant, breaks, {"variant": variant, "dtypes": [dtype], "attributes": given, **options}
    )


def edit(file, right, wrong):
    """Replace text in one OpenCL file, wherever that is included."""

    def plant(patch):
        paths = Path(addressing.__file__).parent.glob(file)
        assert any(right in path.read_text() for path in paths), f"{file} changed: update the fault"
        source = Build.source
        patch.setattr(Build, "source", lambda build: source(build).replace(right, wrong))

    return plant


def one_stride(patch):
    """ACL's fault: several axes walked with the stride of the innermost, whatever their padding."""
    collapse = addressing._collapse

    def merge_all(axes, operands):
        axes = collapse(axes, operands)
        return (addressing.Axis(math.prod(axis.size for axis in axes), axes[-1].strides),)

    patch.setattr(addressing, "_collapse", merge_all)


def ignore_the_window(patch):
    patch.setattr(prepared, "_crop", lambda config, window, followed: config)


def leave_scratch_dirty(patch):
    scratch = Plan.scratch
    patch.setattr(Plan, "scratch", lambda plan, nbytes, zeroed=False: scratch(plan, nbytes))


def row_major(config):
    """Where these faults stay inside the guard bytes, and so cannot crash the tests."""
    return all(info.layout == tuple(range(info.rank)) for info in config.operands.values())


def flat(config):
    return row_major(config) and config.dst.rank == 1


_EACH_INDEX = "for (idx i = 0; i < count; i++) {"
_SEARCH = "const idx below = bisect("

FAULTS = {
    "several axes walked with one stride": fault(
        "scatter", one_stride, where=row_major, reduction="add"
    ),
    "a dropped vector tail": fault(
        "scatter",
        edit("scatter/packs.cl", "< packs->length)", "< packs->length / LANES * LANES)"),
        variant="winner",
        reduction="update",
    ),
    "an index wrapped to 32 bits": fault(
        "scatter",
        edit("indices.cl", "case I64: return AS(long);", "case I64: return (int)AS(long);"),
        reduction="add",
        bounds="skip",
    ),
    "< for <=": fault(
        "comparison",
        edit("comparison/*.cl", "((x) <= (y))", "((x) < (y))"),
        variant=acl.ComparisonKernel.variants[-1].name,
        operation="less_equal",
    ),
    "the first update wins": fault(
        "scatter",
        edit("scatter/general.cl", "locate(&batch, i)", "locate(&batch, count - 1 - i)"),
        reduction="update",
    ),
    "a float sum in another order": fault(
        "scatter",
        edit("scatter/general.cl", "locate(&batch, i)", "locate(&batch, count - 1 - i)"),
        reduction="add",
        ordered=True,
    ),
    "an unordered sum loses an update": fault(
        "scatter",
        edit("scatter/general.cl", _EACH_INDEX, _EACH_INDEX.replace("= 0", "= count > 8")),
        reduction="add",
        ordered=False,
    ),
    "max drops NaN": fault(
        "scatter",
        edit("scatter/reduce.cl", "(better | is_nan(update))", "(better & !is_nan(update))"),
        reduction="max",
    ),
    "a move quiets a signalling NaN": fault(
        "scatter",
        edit(
            "scatter/reduce.cl",
            "return update;",
            "return isnan(as_float(update)) ? update | 1 << 22 : update;",
        ),
        reduction="update",
    ),
    "-0 sorts below +0": fault(
        "search_sorted",
        edit("search_sorted/keys.cl", "SIGN_BIT - magnitude", "SIGN_BIT - magnitude - 1"),
    ),
    "subnormals flushed to zero": fault(
        "search_sorted",
        edit(
            "search_sorted/keys.cl", "= x & ~SIGN_BIT;", "= x & INFINITY_BITS ? x & ~SIGN_BIT : 0;"
        ),
    ),
    "the largest integer overflows": fault(
        "search_sorted",
        edit("search_sorted/keys.cl", "right && bound == 0", "false"),
        dtype="int32",
    ),
    "an element left unwritten at a work-group's edge": fault(
        "search_sorted",
        edit("search_sorted/general.cl", _SEARCH, f"if (i == 256) continue; {_SEARCH}"),
    ),
    "a write past the end": fault(
        "search_sorted",
        edit(
            "search_sorted/general.cl",
            _SEARCH,
            f"if (i == count - 1) put(dst, at.of[DST] + 1, 0, int64); {_SEARCH}",
        ),
        "keeps-guards",
        where=flat,
    ),
    "an input overwritten": fault(
        "search_sorted",
        edit(
            "search_sorted/general.cl",
            _SEARCH,
            f"if (count == 1) ((global bits *)values)[at.of[VALUES]] = 0; {_SEARCH}",
        ),
        "keeps-inputs",
    ),
    "the window ignored": fault("search_sorted", ignore_the_window, "keeps-to-window"),
    "scratch memory not cleared": fault(
        "scatter", leave_scratch_dirty, "raises-as-reference", reduction="add", bounds="raise"
    ),
}

# These change no result on a CPU, or not reliably, so they are for Oclgrind.
SIMULATED_FAULTS = {
    "a missing barrier": fault(
        "scatter",
        edit("radix_sort.cl", "seen[me] = 0;\n    barrier(CLK_LOCAL_MEM_FENCE);", "seen[me] = 0;"),
        "simulator",
        variant="sort",
        reduction="add",
    ),
    "a read past the end that is not used": fault(
        "search_sorted",
        edit(
            "search_sorted/general.cl",
            _SEARCH,
            f"volatile bits next = values[at.of[VALUES] + 1]; {_SEARCH}",
        ),
        "simulator",
    ),
}
