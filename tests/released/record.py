"""Write this folder's data files. Run it as a script, with PYTHONPATH at a checkout of be3cb15."""

import json
import os
import pickle
import re
import shutil
import tempfile
from inspect import isroutine
from pathlib import Path
from unittest import mock

import numpy as np
import onnx.parser
import surface
from hypothesis import Phase, given, settings

import acl_py as acl
from acl_py import TensorInfo, testing, tuning
from acl_py import onnx as acl_onnx
from acl_py.kernels import Divisor, Job, Walk, selector
from acl_py.validate import UNKNOWN

HERE, RELEASE = Path(__file__).resolve().parent, Path(acl.__file__).parent.parent
FILES = HERE / "files"
MODULES = ("", ".explorer", ".functions", ".kernels", ".onnx", ".onnx.backend", ".testing")
MODULES += (".tuning", ".validate")
MODELS = {"accepted": "Add(x, x)", "refused": "Concat<axis=3>(x, x)", "unchecked": "my.Op(x)"}
COMMANDS = """
--version | --help | | frobnicate | devices | demo | demo --device no-such-device
rules | rules Scatter-Elements | rules frobnicate | explore --port many
validate accepted.json | validate accepted.json --json --profile none | validate refused.json
validate configs.jsonl | validate missing.json | validate accepted.onnx
validate accepted.json --profile frobnicate
check accepted.onnx --json --shape x=2 | check refused.onnx | check accepted.json
check unchecked.onnx | check accepted.onnx --shape x
tune accepted.json --out new.json | tune refused.json | tune missing.json
fuzz --replay failure.json | fuzz --replay accepted.json | fuzz --op frobnicate | fuzz --seconds 0
"""


def names():
    """Each name: a function's parameters, a class's description, or the name that it repeats."""
    paths = [
        f"acl_py{module}.{name}"
        for module in MODULES
        for name in __import__(f"acl_py{module}", fromlist=["*"]).__all__
    ]
    first, found = {id(surface.resolve(path)): path for path in reversed(paths)}, {}
    for path in paths:
        value = surface.resolve(path)
        if first[id(value)] != path:
            found[path] = {"is": first[id(value)]}
        elif isinstance(value, type):
            bases = [b for b in value.__mro__[1:-1] if id(b) in first or b.__module__ == "builtins"]
            inherited = {item for base in bases for item in surface.members(base).items()}
            found[path] = {
                "bases": [first.get(id(base), f"builtins.{base.__name__}") for base in bases],
                "members": dict(i for i in surface.members(value).items() if i not in inherited),
            }
            if "__init__" in vars(value) and not path.endswith(("Kernel", "Draw")):
                found[path]["parameters"] = surface.parameters(value)
        else:
            found[path] = {"parameters": surface.parameters(value)} if isroutine(value) else {}
    return found | {path: {} for path in documented_imports() if path not in found}


def documented_imports():
    pages = [RELEASE / "README.md", RELEASE / "notebooks/explorer.ipynb"]
    pages += [*RELEASE.glob("docs/**/*.md"), *RELEASE.glob("examples/**/*.py")]
    text = "\n".join(page.read_text() for page in pages)
    paths = {"acl_py.cli.main", *re.findall(r"`(acl_py(?:\.\w+)+)", text)}
    for module, listed in re.findall(r"from (acl_py[\w.]*) import (\([^)]*\)|[\w, ]+)", text):
        paths |= {f"{module}.{name}" for name in re.findall(r"\w+", listed)}
    return sorted(paths)


def drawn(strategy, count):
    found = []

    @settings(max_examples=count, derandomize=True, deadline=None, phases=[Phase.generate])
    @given(strategy)
    def draw(config):
        found.append(config)

    draw()
    return list(dict.fromkeys(found))


def configs(kind):
    """The example under each profile, and accepted and refused ones with all kinds of operand."""
    example = kind.cases.example
    profiled = [example.replace(profile=name) for name in (None, *example.profiles)]
    return (
        profiled + drawn(testing.configs(kind), 40)[-3:] + drawn(testing.near_misses(kind), 40)[-2:]
    )


def tune(kind, tuner):
    """Make each variant the winner of a configuration of its own that it can run."""
    device, pool = acl.Device.default().info, {}
    for config in drawn(testing.configs(kind), 1200):
        config = config.resolved()
        if not config.dynamic and all(info.size for info in config.operands.values()):
            weighed = selector.weigh(kind.variants, Job(config, device, False, 256, {}))
            pool[config] = [each.variant.name for each in weighed if not each.objections]
    for variant in kind.variants:
        capable = [config for config in pool if variant.name in pool[config]]
        del pool[config := min(capable, key=lambda config: len(repr(config)))]
        winner = tuning.Timing(variant.name, 64 if variant is kind.variants[-1] else None, 1e-5)
        with mock.patch("acl_py.tuning.tuner.time_all", return_value=[winner]):
            tuner.tune(config)


def values(kernels, failure):
    scatter = acl.ScatterKernel.cases.example
    refused = scatter.replace(indices=scatter.indices.replace(dtype="float32"), reduction="avg")
    status = acl.ScatterKernel.validate(
        **refused.operands, **refused.attributes, profile="acl", device=acl.Device.default()
    )
    report = acl_onnx.check(FILES / "refused.onnx")
    padded = TensorInfo((2, 3, 4, 5), "F16", padding=[(0, 0), (1, 2)] * 2, layout="nhwc", offset=3)
    kernel = acl.ShuffleChannelsKernel.from_config(acl.ShuffleChannelsKernel.cases.example)
    return {
        **{f"acl_py.validate.Config {op}": kind.cases.example for op, kind in kernels.items()},
        "acl_py.validate.Config suggested": status.suggest()[0],
        "acl_py.TensorInfo padded": padded,
        "acl_py.TensorInfo reversed": padded.view((..., slice(None, None, -2))),
        "acl_py.TensorInfo dynamic": TensorInfo((None, 3), "int64"),
        "builtins.tuple region": padded.region,
        "acl_py.Window": acl.Window([(0, None, 1), (2, 10, 4)]),
        "acl_py.Status accepted": scatter.validate(),
        "acl_py.Status refused": status,
        "acl_py.Status deferred": scatter.replace(
            updates=scatter.updates.replace(shape=[None] * scatter.updates.rank)
        ).validate(),
        "acl_py.ValidationError": acl.ValidationError(status),
        "acl_py.DeviceError": acl.DeviceError("no device"),
        "acl_py.validate.Finding": status.violations[0],
        "acl_py.validate.DeviceInfo": status.device,
        "builtins.object UNKNOWN": UNKNOWN,
        "acl_py.kernels.Explanation": kernel.explain(),
        "acl_py.kernels.Walk": Walk.over(padded.region),
        "acl_py.kernels.Divisor": Divisor(7),
        "acl_py.tuning.Timing": tuning.Timing("general", 64, 1e-5),
        "acl_py.tuning.TuningWarning": tuning.TuningWarning("stale"),
        "acl_py.testing.Case": failure.case,
        "acl_py.testing.Failure": failure,
        "acl_py.testing.Report": testing.check_case(failure.case),
        "acl_py.onnx.Report": report,
        "acl_py.onnx.NodeReport": report.nodes[0],
        "acl_py.onnx.Verdict": report.verdict,
        "acl_py.onnx.RefusedModelError": acl_onnx.RefusedModelError(report),
        "acl_py.onnx.ModelError": acl_onnx.ModelError("damaged"),
    }


def made_up_failure():
    src = np.array([[np.nan, -np.inf, -0.0, 1.5], [1, 2, 3, 4]], "float32")
    info = TensorInfo(src.shape, src.dtype, padding=((0, 0), (1, 2)))
    config = acl.ShuffleChannelsKernel.validate(info, group=2).config.resolved()
    case = testing.Case(
        config,
        {"src": src},
        variant="turn",
        wide=True,
        twice=True,
        window=acl.Window([(1, 2, 1), (0, 4, 4)]),
        hidden=(("src", 0),),
    )
    return testing.Failure("equals-reference", "made up", case)


def exit_statuses():
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(shutil.copytree(FILES, scratch, dirs_exist_ok=True))
        listed = re.split(r"[|\n]", COMMANDS.strip())
        return {command.strip(): surface.exit_status(command) for command in listed}


def record():
    shutil.rmtree(FILES, ignore_errors=True)
    FILES.mkdir()
    kernels, failure = surface.kernels(), made_up_failure()
    for name, node in MODELS.items():
        header = '<ir_version: 8, opset_import: ["": 18, "my": 1]>'
        text = f"{header} g (float[N] x) => (float[N] y) {{ y = {node} }}"
        onnx.save(onnx.parser.parse_model(text), FILES / f"{name}.onnx")
    copy = acl.CopyKernel.cases.example
    for name, config in ("accepted", copy), ("refused", copy.replace(dst=TensorInfo((7,), "F32"))):
        (FILES / f"{name}.json").write_text(json.dumps(config.to_dict()) + "\n")
    listed = [config for kind in kernels.values() for config in configs(kind)]
    lines = [
        config.to_dict() | {"why": sorted(each.rule for each in config.validate().violations)}
        for config in listed
    ]
    (FILES / "configs.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    failure.save(FILES / "failure.json")
    tuner = tuning.Tuner(FILES / "tuning.json")
    for kind in kernels.values():
        tune(kind, tuner)
    # Each is pickled alone, so that one that no longer opens does not hide the others.
    pickles = {
        name: (pickle.dumps(value), surface.contents(value))
        for name, value in values(kernels, failure).items()
    }
    (FILES / "values.pickle").write_bytes(pickle.dumps(pickles))
    sections = {
        "names": names(),
        "rules": {op: surface.rule_ids(kind) for op, kind in kernels.items()},
        "other rules": {
            prefix: [each for each in surface.declared_rule_ids() if each.startswith(f"{prefix}.")]
            for prefix in ("run", "onnx")
        },
        "variants": {op: [each.name for each in kind.variants] for op, kind in kernels.items()},
        "commands": surface.commands(),
        "exit statuses": exit_statuses(),
    }
    blocks = (
        f'"{title}": {{\n' + ",\n".join(f' "{k}": {json.dumps(v)}' for k, v in rows.items()) + "\n}"
        for title, rows in sections.items()
    )
    (HERE / "surface.json").write_text("{\n" + ",\n".join(blocks) + "\n}\n")


if __name__ == "__main__":
    record()
