"""Running ONNX graphs. The onnx package's own node tests are in test_onnx_nodes.py."""

import copy
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnx
import pytest
from hypothesis import given
from hypothesis import strategies as st

import acl_py as acl
from acl_py.kernels.dispatch import Dispatcher
from acl_py.onnx import ModelError, RefusedModelError, backend, check, folding
from tests.onnx_support import MODELS, assert_same, counting, model, onnx_runtime

EXPORTERS = pytest.mark.parametrize("exporter", ["dynamo", "torchscript"])
slow = pytest.mark.slow


@pytest.fixture
def launched(monkeypatch):
    """The kernels that run, by name, and "read" for each copy to the host."""
    log, run, read = [], Dispatcher.run, acl.Tensor.numpy
    monkeypatch.setattr(Dispatcher, "run", lambda s, *a: (log.append(s.config.op), run(s, *a))[1])
    monkeypatch.setattr(acl.Tensor, "numpy", lambda s: (log.append("read"), read(s))[1])
    return log


def agrees(made, *runs):
    prepared = backend.prepare(made)
    for inputs in runs:
        assert_same(prepared.run(inputs), onnx_runtime(made, inputs))


@EXPORTERS
def test_an_exported_shuffle_is_one_kernel_at_any_batch(exporter, launched):
    made = onnx.load(MODELS / f"channel_shuffle.{exporter}.onnx")
    agrees(made, *({"x": counting(batch, 12, 5, 7)} for batch in (2, 1, 5, 2)))
    assert launched == ["shuffle_channels", "read"] * 4


@slow
@EXPORTERS
def test_exported_detection_stays_on_the_device(exporter, launched):
    rng = np.random.default_rng(1)
    runs = [
        {"scores": rng.random((n, 10, 3), np.float32), "boxes": rng.random((n, 10, 4), np.float32)}
        for n in (3, 1)
    ]
    runs[1]["scores"] = runs[1]["scores"].round()  # ties
    agrees(onnx.load(MODELS / f"detection.{exporter}.onnx"), *runs)
    one_run = launched[: len(launched) // 2]
    assert one_run.index("read") == len(one_run) - 3


@EXPORTERS
def test_exported_index_put(exporter):
    runs = [
        {
            "table": counting(6, 5),
            "rows": np.array(rows),
            "columns": np.array(columns),
            "values": -1 - counting(len(rows)),
        }
        for rows, columns in (([0, 5, -2], [4, 0, -1]), ([3], [3]))
    ]
    agrees(onnx.load(MODELS / f"index_put.{exporter}.onnx"), *runs)


@pytest.mark.parametrize(
    ("split", "perm", "joined", "fused"),
    [
        ([2, 2, 3, 4], "0, 2, 1, 3", [2, 6, 4], True),
        ([2, 6, 2, 2], "0, 1, 3, 2", [0, 0, -1], True),
        ([2, 2, 3, 4], "0, 2, 1, 3", [2, 3, 8], False),
        ([2, 2, 3, 4], "1, 0, 2, 3", [2, 6, 4], False),
        ([2, 2, 3, 4], "0, 3, 2, 1", [2, 6, 4], False),
        ([3, 2, 2, 4], "0, 2, 1, 3", [3, 4, 4], False),
    ],
)
def test_only_a_shuffle_becomes_one(split, perm, joined, fused, launched):
    body = f"s = Reshape(x, a) t = Transpose<perm = [{perm}]>(s) y = Reshape(t, b)"
    agrees(model("float[?, ?, ?] x", body, a=split, b=joined), {"x": counting(2, 6, 4)})
    assert launched == ["shuffle_channels" if fused else "copy", "read"]


def test_views_and_constants_launch_nothing(launched):
    body = """t = Transpose(x) s = Slice(t, first, last, axis, back) u = Unsqueeze(s, axis)
              e = Expand(u, big) c = Mul(two, two) y = Add(e, c)"""
    lists = {"first": [-1], "last": [-9], "axis": [0], "back": [-2], "big": [3, 1, 1]}
    made = model("float[4, 5] x", body, two=np.float32(2), **lists)
    agrees(made, {"x": counting(4, 5)})
    assert launched == ["arithmetic", "read"]
    becomes = [node.becomes[0] for node in backend.prepare(made).report.nodes]
    assert becomes == ["view"] * 4 + ["constant", "arithmetic"]


def test_a_shape_that_depends_on_data_is_never_reused():
    body = "d = Add(x, x) r = Reshape(d, s) y = Transpose(r)"
    runs = [{"x": counting(12), "s": np.array(s)} for s in ([3, 4], [3, 4], [2, -1], [3, 4])]
    made = model("float[12] x, int64[2] s", body)
    agrees(made, *runs)
    with pytest.raises(RefusedModelError, match=r"onnx\.reshape\.size"):
        backend.prepare(made).run([counting(12), np.array([5, 2])])


def test_prepare_reports_every_refusal_before_anything_runs(launched):
    body = "a = Add(x, w) b = Relu(x) c = ArgMax<axis = 2>(x) y = Identity(x)"
    made = model("float[2, 3] x, float[4] w", body, "a b c y")
    with pytest.raises(RefusedModelError, match="3 of 4 nodes") as caught:
        backend.prepare(made)
    for cause in ("arithmetic.broadcast", "Relu", "arg_min_max.axis-range"):
        assert cause in str(caught.value)
    assert not launched
    assert not backend.is_compatible(made)


def test_a_stray_index_names_its_node():
    made = model("float[3] x, int64[2] i", "y = Gather(x, i)")
    with pytest.raises(IndexError, match=r"node 0 \(Gather\).*-4"):
        backend.prepare(made).run([counting(3), np.array([0, -4])])


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ([], "inputs are 'x', got 0"),
        ({"z": counting(2, 3)}, "inputs are 'x', got 'z'"),
        ([counting(2, 3, dtype="float64")], "'x' is float32, got float64"),
        ([counting(2, 4)], r"has shape \(None, 3\), got \(2, 4\)"),
        ([counting(6)], r"has shape \(None, 3\), got \(6,\)"),
    ],
)
def test_wrong_inputs(inputs, message):
    with pytest.raises(ModelError, match=message):
        backend.prepare(model("float[n, 3] x", "y = Identity(x)")).run(inputs)


def test_a_pyopencl_array_must_be_wrapped():
    array = acl.Tensor.from_numpy(counting(3)).to_pyopencl()
    with pytest.raises(TypeError, match="from_pyopencl"):
        backend.run_model(model("float[3] x", "y = Identity(x)"), [array])


def test_outputs_are_the_callers_own():
    made = model("float[3] x", "y = Identity(x) z = Identity(c)", "y z", c=counting(3))
    prepared, x = backend.prepare(made), acl.Tensor.from_numpy(counting(3))
    for output in prepared.run([counting(3)]):
        output[:] = 9
    for output in prepared.run({"x": x}):
        acl.add(output, output, out=output)
    outputs = prepared.run(x[::-1])
    assert_same([outputs["y"].numpy(), outputs.z.numpy()], [counting(3)[::-1], counting(3)])


def test_threads_share_a_model():
    prepared = backend.prepare(model("float[n] x", "d = Add(x, x) y = Add(d, x)"))
    sizes = [*range(40)] * 2  # more than are kept
    with ThreadPoolExecutor(4) as pool:
        outputs = pool.map(lambda n: prepared.run([counting(n)])[0], sizes)
        assert_same(outputs, [3 * counting(n) for n in sizes])


def test_the_rest_of_the_standard_interface():
    node, x = onnx.helper.make_node("Add", ["a", "a"], ["y"]), counting(3)
    assert_same(backend.run_node(node, [x, x], "CPU", opset_version=13), [2 * x])
    assert backend.is_compatible(model("float[3] x", "y = Add(x, x)"))
    assert backend.supports_device("CPU")
    assert not backend.supports_device("CUDA:99")
    with pytest.raises(TypeError, match="unknown options: profile"):
        backend.prepare(model("float[3] x", "y = Add(x, x)"), profile="acl")


def test_weights_in_another_file_must_be_loaded_first(tmp_path):
    made = model("float[3] x", "y = Add(x, w)", w=counting(3))
    onnx.save(made, path := tmp_path / "m.onnx", save_as_external_data=True, size_threshold=0)
    with pytest.raises(ModelError, match="'w' is in another file"):
        backend.prepare(onnx.load(path, load_external_data=False))
    assert_same(backend.run_model(onnx.load(path), [counting(3)]), [2 * counting(3)])


def test_a_large_constant_is_made_on_the_device(launched):
    body = "f = ConstantOfShape<value = float[1] {2}>(s) y = Add(f, f)"
    (y,) = backend.run_model(model("", body, s=[folding.LARGEST + 1]), [])
    assert_same([y], [np.full(folding.LARGEST + 1, 4, np.float32)])
    assert launched == ["arithmetic", "read"]


@slow
@pytest.mark.parametrize("bounds", [(5, 5, 1), (3, 1, 1), (9, -9000, -2), (-7, 2**21 + 5, 1)])
def test_a_range_of_any_length(bounds):
    made = model("int64 a, int64 b, int64 c", "y = Range(a, b, c)")
    agrees(made, dict(zip("abc", map(np.array, bounds), strict=True)))


# These are all constants, so they fold, and compile nothing.
X, LOWEST = counting(2, 3, 4), -(2**63)
CORNERS = {
    "backward slice from before the axis": (
        "y = Slice(x, a, b, c, d)",
        {"a": [-9], "b": [LOWEST], "c": [1], "d": [-1]},
    ),
    "vast step": ("y = Slice(x, a, b, c, d)", {"a": [1], "b": [9], "c": [-2], "d": [2**62]}),
    "slice without axes": ("y = Slice(x, a, b, , d)", {"a": [1, 2], "b": [2, 0], "d": [1, -1]}),
    "fewer indices than rows": ("y = GatherElements<axis = 2>(x, i)", {"i": [[[3, -4], [0, 1]]]}),
    "empty piece": ("y = Concat<axis = -2>(x, e, x)", {"e": counting(2, 0, 4)}),
    "tile zero times": ("y = Tile(x, r)", {"r": [2, 0, 1]}),
    "tile of many axes": ("y = Tile(w, r)", {"w": counting(2, 2, 2, 3, 2), "r": [2, 3, 2, 2, 2]}),
    "squeeze every 1": ("y = Squeeze(w)", {"w": counting(1, 3, 1)}),
    "flatten at the end": ("y = Flatten<axis = 3>(x)", {}),
    "expand to fewer axes": ("y = Expand(x, s)", {"s": [1]}),
    "listed floats": ("y = Constant<value_floats = [1.5, 2.0]>()", {}),
    "one integer": ("y = Constant<value_int = 7>()", {}),
    "default fill": ("y = ConstantOfShape(s)", {"s": np.zeros(0, np.int64)}),
    "long range": ("y = Range(a, b, c)", {"a": 10_000, "b": -3, "c": -1}),
    "smallest none": ("y, i = TopK<largest = 0>(x, k)", {"k": [0]}),
}


@pytest.mark.parametrize(("body", "constants"), CORNERS.values(), ids=CORNERS)
def test_corners(body, constants):
    agrees(model("", body, x=X, **constants), {})


def test_axes_as_attributes_before_operator_set_13():
    body = "u = Unsqueeze<axes = [-1, 0]>(x) y = Squeeze<axes = [0]>(u)"
    agrees(model("", body, opset=11, x=X), {})


def test_an_index_with_no_components_addresses_the_whole_tensor():
    constants = {"x": X, "i": np.zeros((2, 0), np.int64), "u": np.stack([X, X])}
    made = model("", 'y = ScatterND<reduction = "add">(x, i, u)', **constants)
    assert_same(backend.run_model(made, []), [3 * X])


@pytest.mark.parametrize("indices", [[1, 5], [[0, 1], [1, 2]]])
def test_sparse_weights(indices):
    made, stored = model("", "y = Identity(w)"), onnx.numpy_helper.from_array
    parts = stored(np.float32([7, 8]), "w"), stored(np.array(indices))
    made.graph.sparse_initializer.append(onnx.helper.make_sparse_tensor(*parts, [2, 3]))
    assert_same(backend.run_model(made, []), [np.float32([[0, 7, 0], [0, 0, 8]])])


def test_unsorted_nodes_run():
    made = model("", "y = Add(d, x) d = Add(x, x)", x=X)
    assert_same(backend.run_model(made, []), [3 * X])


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
