"""Whether a row has the same bits at any batch size, and which node breaks that."""

import itertools
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import attrs

from acl_py.graph.steps import View
from acl_py.onnx.lowering import Setting
from acl_py.onnx.nodes import Node, quoted
from acl_py.onnx.porting.rows import BatchAxis, Mixing, Place, constants, same
from acl_py.onnx.porting.traced import Traced
from acl_py.onnx.report import Verdict
from acl_py.onnx.types import Names
from acl_py.onnx.values import Symbol, Value

_BY_SIZE = "it depends on the size of the batch"


@attrs.frozen
class Batching:
    """`invariant` is None where that cannot be told."""

    invariant: bool | None
    reason: str = ""
    node: Node | None = None

    def to_dict(self) -> dict[str, Any]:
        index = None if self.node is None else self.node.index
        return {"invariant": self.invariant, "node": index, "reason": self.reason}

    def __str__(self) -> str:
        answer = {True: "yes", False: "no", None: "not known"}[self.invariant]
        return ": ".join(str(part) for part in (answer, self.node, self.reason) if part)


def batching(base: Traced) -> Batching:
    """The batch is the first axis of the first input that leaves it open."""
    names, graph = Names(), base.graph
    declared = {name: names.dims(each) or () for name, each in graph.inputs.items()}
    leading = {name: dims[0] for name, dims in declared.items() if dims}
    if not (opened := {name: dim for name, dim in leading.items() if isinstance(dim, Symbol)}):
        return Batching(None, "no input leaves its first size open")
    first, batch = next(iter(opened.items()))
    sizes = {name: getattr(base.values[name], "dims", (Symbol(),)) for name in declared}
    axes = {name: dims.index(batch) for name, dims in declared.items() if batch in dims}
    given = sizes[first][0]
    alike = (n for n in opened if isinstance(given, Symbol) or sizes[n][0] == given)
    axes = dict.fromkeys(alike, 0) | axes

    def shapes(size: int) -> dict[str, Any]:
        return {
            name: [size if at == axes.get(name) else dim for at, dim in enumerate(dims)]
            for name, dims in sizes.items()
        }

    for name, shape in shapes(1).items():
        if any(isinstance(size, Symbol) for size in shape):
            return Batching(None, f"give the shape of {quoted(name)}")
    if isinstance(given, Symbol) or not given:
        base = Traced.of(graph, Setting(), shapes(given := 1))
    prime = _unused_prime(base)
    return _Walk(base, given, Traced.of(graph, Setting(), shapes(prime)), prime).through(axes)


def _unused_prime(traced: Traced) -> int:
    values = (each for each in traced.values.values() if isinstance(each, Value))
    steps = itertools.chain.from_iterable(traced.steps.values())
    shapes = {each.info.shape for each in values} | {v.info.shape for s in steps for v in s.inputs}
    sizes = {size for shape in shapes for size in shape if size}
    primes = (n for n in itertools.count(11) if all(n % factor for factor in range(2, n)))
    return next(prime for prime in primes if all(size % prime for size in sizes))


class _Walk:
    """Compares a trace at a prime batch size with one at another, and spreads each fault."""

    def __init__(self, base: Traced, size: int, traced: Traced, prime: int) -> None:
        self._base, self._size, self._traced, self._rows = base, size, traced, BatchAxis(prime)
        self._order = {node: at for at, node in enumerate(traced.steps)}

    def through(self, axes: Mapping[str, int]) -> Batching:
        traced, faults = self._traced, dict[str, Batching]()
        for name, axis in axes.items():
            if value := traced.sized(name):
                self._rows.enter(View(value.storage, value.info), Place(axis, 1))
        for node in traced.steps:
            reads_sizes = node.op in ("Shape", "Size") and all(map(traced.sized, node.inputs))
            found = [faults[name] for name in node.reads if name in faults and not reads_sizes]
            try:
                self._draws(node)
                if not found:
                    self._visit(node)
            except Mixing as mixing:
                found.append(Batching(False if mixing.certain else None, mixing.reason, node))
            if found:
                faults |= dict.fromkeys(filter(None, node.outputs), self._gravest(found))
        found = [faults[name] for name in traced.graph.outputs if name in faults]
        return self._gravest(found) if found else Batching(True)

    def _gravest(self, faults: list[Batching]) -> Batching:
        return min(faults, key=lambda f: (f.invariant is None, f.node and self._order[f.node]))

    def _draws(self, node: Node) -> None:
        if node.op.startswith("Random"):
            for value in map(self._traced.values.get, node.outputs):
                sizes = value.info.shape if isinstance(value, Value) else ()
                if self._rows.axes(size or 0 for size in sizes):
                    raise Mixing("each row draws other numbers")

    def _visit(self, node: Node) -> None:
        base, traced, rows = self._base, self._traced, self._rows
        if (verdict := traced.verdicts[node].verdict) in (Verdict.REFUSED, Verdict.NOT_CHECKED):
            raise Mixing(f"it is {verdict} with a batch of {rows.batch}", certain=False)
        views = (view for step in traced.steps[node] for view in step.views.values())
        outputs = [(traced.sized(name), base.sized(name)) for name in node.outputs if name]
        if not all(map(all, outputs)) or any(view.info.dynamic for view in views):
            raise Mixing("its sizes depend on the data", certain=False)
        known = defaultdict(list)
        for key, view in itertools.chain.from_iterable(map(constants, base.steps[node])):
            known[key].append(view)
        for step in traced.steps[node]:
            rows.follow(step)
            for key, view in constants(step):
                if key in known and not any(same(view, other) for other in known[key]):
                    raise Mixing(_BY_SIZE)
        for value, before in outputs:
            if value and before and value.storage in rows.strides:
                rows.place(View(value.storage, value.info))
                grows = value.info.size * self._size == before.info.size * rows.batch
                if not grows or self._starts_elsewhere(node):
                    raise Mixing(_BY_SIZE)

    def _starts_elsewhere(self, node: Node) -> bool:
        """Whether a view is placed by numbers that follow the size of the batch."""
        if node.op not in ("Gather", "Slice", "Split") or self._traced.steps[node]:
            return False
        values = (
            each.sized(name) for each in (self._traced, self._base) for name in node.inputs[1:2]
        )
        views = [View(each.storage, each.info) for each in values if each and each.on_host]
        return len(views) == 2 and views[0].info.shape == views[1].info.shape and not same(*views)
