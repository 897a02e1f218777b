"""What a model costs, on any target."""

import itertools
import math
from collections.abc import Mapping

import attrs

from acl_py.graph.steps import Step
from acl_py.onnx.graph import Graph
from acl_py.onnx.nodes import Node
from acl_py.onnx.porting.traced import Traced
from acl_py.onnx.values import Value


@attrs.frozen
class Measures:
    """
    Attributes:
        multiply_adds: Of each node that an input bears on. The other nodes fold to constants.
        exact: Whether every size is known. If not, the figures leave those tensors out.
    """

    multiply_adds: Mapping[Node, int]
    weight_bytes: int
    peak_bytes: int
    exact: bool

    @classmethod
    def of(cls, traced: Traced) -> "Measures":
        varying, work = set(traced.graph.inputs), {}
        for node, steps in traced.steps.items():
            folded = traced.verdicts[node].becomes == ("constant",)
            if not (folded or varying.isdisjoint(node.reads)):
                varying.update(filter(None, node.outputs))
                work[node] = sum(map(_multiply_adds, steps))
        stored = (node for node in traced.steps if node.op == "Constant")
        weight_bytes = _initializers(traced.graph)
        weight_bytes += sum(traced.nbytes(name) for node in stored for name in node.outputs)
        exact = all(map(traced.sized, varying))
        return cls(work, weight_bytes, _peak(traced, list(work)), exact)


def _multiply_adds(step: Step) -> int:
    """Those of products and convolutions, counting the padding's."""
    config = step.config
    if not step.kind._is_ours() or any(view.info.dynamic for view in step.views.values()):
        return 0
    if config.op.endswith("matmul"):
        return int(config.dst.size * config.lhs.sizes[-1])
    if config.op.endswith("convolution"):
        image = config.src if config.op.startswith("transposed") else config.dst
        return int(image.size * math.prod(config.weight.sizes[1:]))
    return 0


def _initializers(graph: Graph) -> int:
    own = (each.info.nbytes for each in graph.weights.values() if isinstance(each, Value))
    inner = (branch for branches in graph.branches.values() for branch in branches.values())
    return sum(own) + sum(map(_initializers, inner))


def _peak(traced: Traced, nodes: list[Node]) -> int:
    """The most bytes in use at a node, if each tensor lives from its node to its last reader."""
    born = dict.fromkeys(traced.graph.inputs, 0)
    born |= {name: at for at, node in enumerate(nodes) for name in node.outputs if name}
    last = born | {name: at for at, node in enumerate(nodes) for name in node.reads}
    last |= dict.fromkeys(traced.graph.outputs, len(nodes))
    changes = [0] * (len(nodes) + 2)
    for name, at in born.items():
        changes[at] += traced.nbytes(name)
        changes[last[name] + 1] -= traced.nbytes(name)
    return max(itertools.accumulate(changes))
