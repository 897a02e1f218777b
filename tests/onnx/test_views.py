"""Random chains of the nodes that become views."""

import copy

import onnx
from hypothesis import given
from hypothesis import strategies as st

from acl_py.onnx import backend, check
from tests.onnx.support import assert_same, counting, model, onnx_runtime


@st.composite
def chains(draw):
    """Nodes that rearrange x, each reading the view that the last one left."""
    x = counting(*draw(st.lists(st.sampled_from([1, 2, 3, 4, 6]), min_size=1, max_size=4)))
    body, constants, shape = ["v0 = Identity(x)"], {}, x.shape
    for at in range(draw(st.integers(1, 6))):
        rank, small = len(shape), st.integers(-7, 7)
        axis = draw(st.integers(-rank, rank - 1))
        part = next((n for n in (2, 3) if shape[axis] % n == 0), 1)
        halves = [*shape[:axis], part, shape[axis] // part, *shape[axis:][1:]]
        options = [
            (f"Transpose<perm = {draw(st.permutations(range(rank)))}>", []),
            ("Slice", [[draw(small)], [draw(small)], [axis], [draw(st.sampled_from([-2, -1, 1]))]]),
            ("Reshape<allowzero = 1>", [draw(st.permutations(shape))]),
            ("Reshape<allowzero = 1>", [halves[:] if rank < 6 else shape]),
            (f"Flatten<axis = {axis}>", []),
            ("Expand", [[3 if n == 1 else 1 for n in shape]]),
            ("Tile", [[2 if n < 3 else 1 for n in shape]]),
            (f"Concat<axis = {axis}>", None),
        ]
        op, lists = draw(st.sampled_from(options))
        names = {f"c{at}_{n}": list(each) for n, each in enumerate(lists or [])}
        others = [f"v{at}"] if lists is None else names
        body.append(f"v{at + 1} = {op}({', '.join([f'v{at}', *others])})")
        constants |= names
        made = model(f"float{list(x.shape)} x", " ".join(body), f"v{at + 1}", **constants)
        (expected,) = onnx_runtime(made, {"x": x})
        shape = expected.shape
    return made, x, expected


@given(chains())
def test_chains_of_views(chain):
    made, x, expected = chain
    folded, hidden = copy.deepcopy(made), copy.deepcopy(made)
    folded.graph.initializer.append(onnx.numpy_helper.from_array(x, "x"))
    assert_same(backend.run_model(folded, []), [expected])
    hidden.graph.input[0].type.tensor_type.shape.dim[0].dim_param = "batch"
    assert check(hidden)
    assert_same(backend.run_model(hidden, [x]), [expected])
