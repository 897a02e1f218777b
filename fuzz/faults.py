"""Faults to plant in the real kernels, each with the restrictions that keep its search short."""

import functools
import math
from collections.abc import Callable
from pathlib import Path

import attrs

import acl_py as acl
from acl_py.kernels.common import addressing, exact
from acl_py.kernels.core.job import Program
from acl_py.kernels.core.plan import Plan
from acl_py.runtime.commands import Build
from acl_py.testing.generate.cases import Target
from acl_py.testing.generate.schedule import FIRST_BATCH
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


def unaimed(op, plant):
    """Searched for in the first 40 batches of the operator, as `acl-py fuzz` orders them."""
    return Fault(op, plant, "equals-reference", {"examples": 40 * FIRST_BATCH, "near_misses": 0})


def edit(file, right, wrong):
    """Replace text in one OpenCL file, wherever that is included."""

    def plant(patch):
        paths = Path(acl.kernels.__file__).parent.rglob(file)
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
    patch.setattr(acl.SearchSortedKernel, "crop", staticmethod(lambda config, window: config))


def leave_scratch_dirty(patch):
    scratch = Plan.scratch
    patch.setattr(Plan, "scratch", lambda plan, nbytes, zeroed=False: scratch(plan, nbytes))


def blocks_of_two(applies, *, in_reference=True):
    """A matrix product whose blocks have 2 terms whenever `applies(lhs.shape)`."""

    def plant(patch):
        build, reference = Program.build, acl.MatMulKernel.reference

        def faulty_build(program, job):
            built = build(program, job)
            if "DOT_BLOCK" not in dict(built.macros) or not applies(job.config.lhs.shape):
                return built
            return built._replace(macros=tuple((dict(built.macros) | {"DOT_BLOCK": 2}).items()))

        @functools.wraps(reference)
        def faulty_reference(lhs, *others, **attributes):
            with patch.context() as within:
                if applies(lhs.shape):
                    within.setattr(exact, "DOT_BLOCK", 2)
                return reference(lhs, *others, **attributes)

        patch.setattr(Program, "build", faulty_build)
        if in_reference:
            patch.setattr(acl.MatMulKernel, "reference", staticmethod(faulty_reference))
            # A part of a window has other shapes, and would differ from the reference.
            case = Target.case
            patch.setattr(Target, "case", lambda *a: attrs.evolve(case(*a), window=None, parts=1))

    return plant


def row_major(config):
    """Where these faults stay inside the guard bytes, and so cannot crash the tests."""
    return all(info.layout == tuple(range(info.rank)) for info in config.operands.values())


def flat(config):
    return row_major(config) and config.dst.rank == 1


_EACH_INDEX = "for (idx i = 0; i < count; i++) {"
_SEARCH = "const idx below = bisect("

FAULTS = {
    "a polynomial that is not fused": fault(
        "unary",
        edit("math/floats.cl", "multiply_add(total, x, terms[i])", "total * x + terms[i]"),
        operation="erf",
    ),
    "gelu's exponent in one word": fault(
        "activation",
        edit("math/sigmoids.cl", "multiply_add(slope, size, -high) + rest", "0"),
        activation="gelu",
    ),
    "several axes walked with one stride": fault(
        "scatter", one_stride, where=row_major, reduction="add"
    ),
    "a dropped vector tail": fault(
        "scatter",
        edit("scatter/include/packs.cl", "< packs->length)", "< packs->length / LANES * LANES)"),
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
        edit("scatter/variants/general.cl", "locate(&batch, i)", "locate(&batch, count - 1 - i)"),
        reduction="update",
    ),
    "a float sum in another order": fault(
        "scatter",
        edit("scatter/variants/general.cl", "locate(&batch, i)", "locate(&batch, count - 1 - i)"),
        reduction="add",
        ordered=True,
    ),
    "an unordered sum loses an update": fault(
        "scatter",
        edit("scatter/variants/general.cl", _EACH_INDEX, _EACH_INDEX.replace("= 0", "= count > 8")),
        reduction="add",
        ordered=False,
    ),
    "a move quiets a signalling NaN": fault(
        "scatter",
        edit(
            "scatter/include/reduce.cl",
            "return update;",
            "return isnan(as_float(update)) ? update | 1 << 22 : update;",
        ),
        reduction="update",
    ),
    "-0 sorts below +0": fault(
        "search_sorted",
        edit("search_sorted/include/keys.cl", "SIGN_BIT - magnitude", "SIGN_BIT - magnitude - 1"),
    ),
    "subnormals flushed to zero": fault(
        "search_sorted",
        edit(
            "search_sorted/include/keys.cl",
            "= x & ~SIGN_BIT;",
            "= x & INFINITY_BITS ? x & ~SIGN_BIT : 0;",
        ),
    ),
    "the largest integer overflows": fault(
        "search_sorted",
        edit("search_sorted/include/keys.cl", "right && bound == 0", "false"),
        dtype="int32",
    ),
    "an element left unwritten at a work-group's edge": fault(
        "search_sorted",
        edit("search_sorted/variants/general.cl", _SEARCH, f"if (i == 256) continue; {_SEARCH}"),
    ),
    "a write past the end": fault(
        "search_sorted",
        edit(
            "search_sorted/variants/general.cl",
            _SEARCH,
            f"if (i == count - 1) put(dst, at.of[DST] + 1, 0, int64); {_SEARCH}",
        ),
        "keeps-guards",
        where=flat,
    ),
    "an input overwritten": fault(
        "search_sorted",
        edit(
            "search_sorted/variants/general.cl",
            _SEARCH,
            f"if (count == 1) ((global bits *)values)[at.of[VALUES]] = 0; {_SEARCH}",
        ),
        "keeps-inputs",
    ),
    "a product's terms added in another order": fault(
        "matmul", blocks_of_two(lambda shape: True, in_reference=False), epilogue=None
    ),
    "the order of additions depends on the batch, in the reference too": fault(
        "matmul", blocks_of_two(lambda shape: math.prod(shape[:-1]) > 1), "row-alone", epilogue=None
    ),
    "the order of additions depends on the length, in the reference too": fault(
        "matmul", blocks_of_two(lambda shape: shape[-1] % 2), "zero-terms", epilogue=None
    ),
    "an average added column by column": fault(
        "pooling",
        edit(
            "place.cl",
            "EACH_TAP(1, slice, row) EACH_TAP(2, row, tap)",
            "EACH_TAP(2, slice, row) EACH_TAP(1, row, tap)",
        ),
        mode="average",
    ),
    "a prefix sum taken from left to right": fault(
        "scan",
        edit(
            "scan/variants/general.cl",
            "SCAN(sum, TILE_BITS, ITSELF);",
            "for (int i = 1; i < TILE; i++) sum[i] += sum[i - 1];",
        ),
    ),
    "a scan adds up the earlier blocks first": fault(
        "scan",
        edit(
            "scan/variants/general.cl",
            "const number block = SUM(row, end);",
            "number block = SUM(row, end);"
            "while (end & (end - 1)) end &= end - 1, block += SUM(row, end);",
        ),
    ),
    "a sort loses the sign of zero": fault(
        "sort", edit("ranking/entries.cl", "return x == 0 || key == 0", "return key == 0")
    ),
    "a quad added from left to right": fault(
        "reduction",
        edit(
            "row_wise/rows.cl",
            "COMBINE(by, quads.s89ab, quads.scdef);\n    return COMBINE(by, left, right);",
            "quads.scdef;\n    return left + quads.s89ab + right;",
        ),
        variant="rows",
        operation="sum",
    ),
    "a team adds its quads in the order that it holds them": fault(
        "softmax",
        edit("row_wise/teams.cl", ") + quad_of(team, q);", ") + team.member * QUADS + q;"),
        variant="teams",
        log=False,
    ),
    "a norm multiplied by its reciprocal": fault(
        "normalization",
        edit("row_wise/normalization.cl", "exact_divide(y, scale)", "y * exact_divide(1, scale)"),
        operation="l2",
    ),
    "a filter's taps added from the last": fault(
        "resize",
        edit("resize/variants/elements.cl", "column = k * ", "column = (column_taps - 1 - k) * "),
        mode="cubic",
    ),
    "a convolution adds its terms from the last": fault(
        "convolution",
        edit(
            "product/general.cl",
            "term = term_at(&product, k);",
            "term = term_at(&product, product.depth - 1 - k);",
        ),
    ),
    "quantised padding holds 0 and not the zero point": fault(
        "quantized_convolution",
        edit("product/fetch.cl", "(uchar)padding(a, &row[i])", "0"),
        variant="small_tiles",
        dtype="int8",
    ),
    "the window ignored": fault("search_sorted", ignore_the_window, "keeps-to-window"),
    "a reflection repeats the edge": fault(
        "pad",
        edit("pad/variants.cl", "skips_end = mode == REFLECT", "skips_end = 0"),
        mode="reflect",
    ),
    "a sum keeps the payload of a NaN": fault(
        "arithmetic", edit("element.cl", "is_nan(x) ? QUIET_NAN : x", "x"), operation="add"
    ),
    "quantisation multiplies by a reciprocal": fault(
        "quantize",
        edit("quantize.cl", "exact_divide(to_number(a), scale)", "to_number(a) * (1 / scale)"),
    ),
    "scratch memory not cleared": fault(
        "scatter", leave_scratch_dirty, "raises-as-reference", reduction="add", bounds="raise"
    ),
}

# Each of these needs one dtype or operation, and the search is told of neither.
UNAIMED_FAULTS = {
    "scatter's min and max drop NaN": unaimed(
        "scatter",
        edit(
            "scatter/include/reduce.cl", "(better | is_nan(update))", "(better & !is_nan(update))"
        ),
    ),
    "an integer mean loses its carry": unaimed(
        "scatter",
        edit("scatter/include/mean.cl", "tally.high += tally.low < ordered(update), ", ""),
    ),
    "float16 ties round away from zero": unaimed(
        "arithmetic", edit("half.cl", "0xfff + (magnitude >> 13 & 1)", "0x1000")
    ),
    "float64 rounds twice on its way to float16": unaimed(
        "copy", edit("copy/copy.cl", "as_double((x | ((x & cut) + cut)) & ~cut)", "as_double(x)")
    ),
}

# These change no result on a CPU, or not reliably, so they are for Oclgrind.
SIMULATED_FAULTS = {
    "a missing barrier": fault(
        "scatter",
        edit("radix_sort.cl", "= seen[me];\n        barrier(CLK_LOCAL_MEM_FENCE);", "= seen[me];"),
        "simulator",
        variant="sort",
        reduction="add",
    ),
    "a read past the end that is not used": fault(
        "search_sorted",
        edit(
            "search_sorted/variants/general.cl",
            _SEARCH,
            f"volatile bits next = values[at.of[VALUES] + 1]; {_SEARCH}",
        ),
        "simulator",
    ),
}
