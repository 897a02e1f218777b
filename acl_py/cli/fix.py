"""Write a copy of an ONNX model with the repairs that keep its outputs, bit for bit.

Exits 0 if it wrote the copy, 1 if the model cannot run or the copy would not agree with it, and 2
if a file or an option is unusable.
"""

import argparse
import re
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from acl_py._atomic import replacing
from acl_py.cli._input import add_inputs, add_shapes, shapes_of
from acl_py.cli._output import complain, say
from acl_py.validate.profiles import PROFILES

if TYPE_CHECKING:
    from acl_py.cli._arrays import Arrays
    from acl_py.onnx.fixing.revision import Revision


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL.onnx", type=Path)
    add_inputs(parser)
    parser.add_argument("-o", "--out", metavar="OUT.onnx", type=Path, required=True)
    parser.add_argument(
        "--profile",
        type=str.lower,
        choices=PROFILES,
        help="mend the nodes that this library refuses",
    )
    add_shapes(parser)
    parser.add_argument(
        "--range",
        type=_range,
        action="append",
        default=[],
        metavar="NAME=LOW:HIGH",
        help="your word that an input or another value stays within these, both included",
    )
    parser.add_argument("--device", help="gpu, cpu or part of a name")


def _range(argument: str) -> tuple[str, int, int]:
    found = re.fullmatch(r"(.+)=\s*([-+]?\d{1,20})\s*:\s*([-+]?\d{1,20})\s*", argument, re.DOTALL)
    if not found or int(found[2]) > int(found[3]):
        raise argparse.ArgumentTypeError(f"expected NAME=LOW:HIGH, lower first, got {argument!r}")
    return found[1], int(found[2]), int(found[3])


def run(arguments: argparse.Namespace) -> int:
    try:
        from acl_py.onnx import RefusedModelError
        from acl_py.onnx.fixing.agreement import DisagreementError
    except ImportError as error:
        return complain(str(error))
    failed = f"cannot fix {str(arguments.model)!r}"
    try:
        _fix(arguments)
    except (RefusedModelError, DisagreementError, MemoryError) as error:
        complain(f"{failed}, and wrote nothing: {str(error) or 'the host is out of memory'}")
        return 1
    except IndexError as error:
        return complain(f"{failed}: on these inputs, {error}")
    except ValueError as error:
        return complain(f"{failed}: {error}")
    return 0


def _fix(arguments: argparse.Namespace) -> None:
    from acl_py.cli import _arrays
    from acl_py.onnx import check, files
    from acl_py.onnx.fixing import agreement, repair, saving
    from acl_py.onnx.fixing.ranges import Range
    from acl_py.onnx.fixing.revision import Revision
    from acl_py.onnx.fixing.summary import summary
    from acl_py.onnx.graph import Graph
    from acl_py.onnx.report import require
    from acl_py.onnx.session import NodeArg
    from acl_py.runtime.device import as_device

    path, out, profile, seed = arguments.model, arguments.out, arguments.profile, arguments.seed
    shapes, stated = shapes_of(arguments), {name: Range(*ends) for name, *ends in arguments.range}
    if len(stated) < len(arguments.range):
        raise ValueError("--range names a value twice")
    if not 0 <= seed < 2**64:
        raise ValueError(f"--seed must be from 0 to 2**64 - 1, got {seed}")
    model = files.load(path)
    declared = [NodeArg._of(*each) for each in Graph.of(model).inputs.items()]
    given, sources = _arrays.read(arguments.inputs, declared)
    _arrays.require_writable(out, [*sources, *saving.files_of(model, path)], suffix=".onnx")
    require(check(model, shapes=shapes))
    before, device = check(model, profile=profile, shapes=shapes), as_device(arguments.device)
    options = {"profile": profile, "device": device, "shapes": shapes, "stated": stated}
    revision = Revision(model, files.reader_beside(path), **options, fed=given)
    del model
    feed = _feed(revision, given, seed)
    expected = agreement.outputs(path, feed, device, seed, stated)
    repair(revision)
    try:
        with replacing(out) as written:
            weights = saving.save(revision, written)
            agreement.require_same(expected, agreement.outputs(written, feed, device, seed, {}))
            if weights:
                weights = weights.replace(out.resolve().with_name(weights.name))
    except OSError as error:
        raise ValueError(f"cannot write {str(out)!r}: {error.strerror}") from None
    say(summary(before, revision.scope))
    inputs = "seeded" if not given else "your" if len(given) == len(feed) else "your and seeded"
    beside = f", with its weights in {weights.name!r}" if weights else ""
    say(f"Both models give the same bits on {inputs} inputs. Wrote {str(out)!r}{beside}.")


def _feed(revision: "Revision", given: "Arrays", seed: int) -> "Arrays":
    """The given inputs, and random others. Those with a range are spread over it."""
    from acl_py.cli import _arrays
    from acl_py.onnx.checking import fit
    from acl_py.onnx.session import NodeArg

    graph, generator = revision.scope.graph, np.random.default_rng(seed)
    for name, array in given.items():
        fit(graph, name, array.shape)
    drawn = _arrays.random([NodeArg._of(*each) for each in graph.inputs.items()], given, {}, seed)
    for name, (low, high, _) in revision.context.stated.items():
        if (like := drawn.get(name)) is not None:
            drawn[name] = np.asarray(generator.integers(low, high, like.shape, like.dtype, True))
    return given | drawn
