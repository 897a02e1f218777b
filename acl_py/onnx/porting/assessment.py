"""A model as a porter sees it: on several targets, with what it costs."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

import attrs
import onnx

from acl_py.onnx.checking import uncollected
from acl_py.onnx.files import load
from acl_py.onnx.graph import Graph
from acl_py.onnx.lowering import Setting
from acl_py.onnx.porting import views
from acl_py.onnx.porting.batches import Batching, batching
from acl_py.onnx.porting.measures import Measures
from acl_py.onnx.porting.targets import Destination
from acl_py.onnx.porting.traced import Traced
from acl_py.onnx.report import Verdict, gravest
from acl_py.validate.io import devices as descriptions
from acl_py.validate.io.files import profile_named


@attrs.frozen(repr=False)
class Assessment:
    """Print it, show it in a notebook, or take `to_dict()` or `to_html()`."""

    _measures: Measures
    _batching: Batching
    _targets: tuple[Destination, ...]

    @property
    def verdict(self) -> Verdict:
        """The gravest of any node on any target. A device with too little memory refuses."""
        if not all(target.fits(self._measures) for target in self._targets):
            return Verdict.REFUSED
        return gravest({target.report.verdict for target in self._targets})

    def to_dict(self) -> dict[str, Any]:
        """The first target's `ModelReport.to_dict()`, with "model" and "targets" added."""
        measures, targets = self._measures, self._targets
        reports = [target.report.to_dict() for target in targets]
        model = {
            "nodes": len(measures.multiply_adds),
            "folded_nodes": len(targets[0].report.nodes) - len(measures.multiply_adds),
            "multiply_adds": sum(measures.multiply_adds.values()),
            "weight_bytes": measures.weight_bytes,
            "peak_activation_bytes": measures.peak_bytes,
            "sizes_known": measures.exact,
            "batch": self._batching.to_dict(),
        }
        each = [target.to_dict() | {"fits": target.fits(measures)} for target in targets]
        for entry, report in zip(each[1:], reports[1:], strict=True):
            entry["report"] = report
        return reports[0] | {"verdict": self.verdict.value, "model": model, "targets": each}

    def to_html(self, title: str = "Model") -> str:
        """One page, with no script and nothing to fetch."""
        return views.page(title, self._repr_html_())

    def _repr_html_(self) -> str:
        return views.html(self._measures, self._batching, self._targets)

    def __str__(self) -> str:
        return views.text(self._measures, self._batching, self._targets)

    def __repr__(self) -> str:
        return f"<Assessment for {[target.name for target in self._targets]}: {self.verdict}>"


@uncollected()
def assess(
    model: onnx.ModelProto | str | os.PathLike[str],
    *,
    profiles: Iterable[str] = (),
    devices: Iterable[str | os.PathLike[str]] = (),
    shapes: Mapping[str, Iterable[int]] | None = None,
) -> Assessment:
    """`check` a model for each target, and weigh the verdicts by what the nodes cost.

    Args:
        profiles: Libraries to ask.
        devices: Files from `acl-py devices --json`. Each device in them is a target, on which
            acl_py would run the model. A damaged one raises ValueError.
    """
    if isinstance(profiles, str) or isinstance(devices, str | os.PathLike):
        raise TypeError('profiles and devices are lists, as in profiles=["acl"]')
    settings = [Setting(name) for name in dict.fromkeys(map(profile_named, profiles))]
    described = dict.fromkeys(info for path in devices for info in descriptions.read(path))
    settings += (Setting(device=info) for info in described)
    sizes = {name: tuple(shape) for name, shape in (shapes or {}).items()}
    graph = Graph.of(load(model) if isinstance(model, str | os.PathLike) else model)
    graph = graph.overriding(sizes)
    traces = [(each, Traced.of(graph, each, sizes)) for each in settings or [Setting()]]
    # A device's refusal ends a node before its kernel calls are made, and a profile's does not.
    base = Traced.of(graph, Setting(), sizes) if traces[0][0].device else traces[0][1]
    measures, names = Measures.of(base), [each.name for each in described]
    targets = []
    for setting, traced in traces:
        name, memory = setting.profile or "acl_py", None
        if device := setting.device:
            shared = names.count(device.name) > 1
            name, memory = device.name + f" ({device.driver})" * shared, device.global_memory
        targets.append(Destination.of(name, traced, base, measures, memory))
    return Assessment(measures, batching(base), tuple(targets))
