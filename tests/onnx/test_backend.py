"""Running ONNX graphs. The onnx package's own node tests are in test_onnx_nodes.py."""

import gc
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnx
import pytest

import acl_py as acl
from acl_py.graph.memory import ALIGNMENT
from acl_py.graph.stage import Stage
from acl_py.onnx import ModelError, RefusedModelError, backend, check, folding
from tests.onnx.support import MODELS, assert_same, counting, declaring, model, onnx_runtime

EXPORTERS = pytest.mark.parametrize("exporter", ["dynamo", "torchscript"])
slow = pytest.mark.slow


@pytest.fixture
def launched(monkeypatch):
    """The kernels that run, by name, and "read" for each copy to the host."""
    log, run, read = [], Stage.run, acl.Tensor.numpy

    def logged(stage, *arguments):
        log.extend(step.config.op for step, _ in stage._steps)
        run(stage, *arguments)

    monkeypatch.setattr(Stage, "run", logged)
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
    body = "a = Add(x, w) b = Tan(x) c = ArgMax<axis = 2>(x) y = Identity(x)"
    made = model("float[2, 3] x, float[4] w", body, "a b c y")
    with pytest.raises(RefusedModelError, match="3 of 4 nodes") as caught:
        backend.prepare(made)
    for cause in ("arithmetic.broadcast", "Tan", "arg_min_max.axis-range"):
        assert cause in str(caught.value)
    assert not launched
    assert not backend.is_compatible(made)


def test_a_refusal_leads_with_the_missing_operators():
    body = "a = Asin(x) b = Tan(a) c = Tan(b) d = Tan(c) e = Sinh(d) y = Concat<axis = 5>(e, e)"
    with pytest.raises(RefusedModelError) as caught:
        backend.prepare(model("float[3] x", body))
    assert str(caught.value).splitlines()[:3] == [
        "acl_py lacks these operators: Tan (3), Asin (1), Sinh (1)",
        "6 of 6 nodes cannot run",
        "refused: node 5 (Concat)",
    ]


def test_an_output_cannot_differ_from_its_declared_dtype():
    made = declaring(model("float[3] x", "y = Add(x, x)"), "output", "y", "float64")
    with pytest.raises(RefusedModelError, match="dtype='float32', declared='float64'"):
        backend.prepare(made)
    made.graph.input[0].ClearField("type")  # only a run can tell
    with pytest.raises(RefusedModelError, match=r"onnx\.declared-dtype"):
        backend.prepare(made).run([counting(3)])


def test_an_initializer_that_is_an_input_is_a_constant_until_it_is_overridden(launched):
    body, x = "d = Add(w, w) y = Add(x, d)", counting(3)
    made = model("float[3] x, float[?] w", body, w=np.float32([5]))
    prepared = backend.prepare(made)
    one, fused = ["arithmetic"], ["chain"]
    runs = [({}, one), ({"w": x}, fused), ({"w": -x}, fused), ({}, one), ({"w": x[1:2]}, one * 2)]
    for extra, kernels in runs:
        launched.clear()
        assert_same(prepared.run({"x": x} | extra), onnx_runtime(made, {"x": x} | extra))
        assert launched == [*kernels, "read"]
    assert_same(prepared.run([x]), [x + 10])
    with pytest.raises(ModelError, match="'w' is float32, got int64"):
        prepared.run({"x": x, "w": [1]})
    assert not check(made, shapes={"w": [4]})
    made.ir_version = 3
    with pytest.raises(ModelError, match="'w' is a constant"):
        backend.prepare(made).run({"x": x, "w": x})


def test_overrides_of_one_shape_are_told_apart():
    made = model("int64[1] a, int64[1] b", "s = Sub(a, b) y = Expand(s, a)", a=[2], b=[7])
    agrees(made, {"a": np.array([3])}, {"b": np.array([3])}, {"a": np.array([1])}, {})


@pytest.fixture
def buffers(monkeypatch):
    """The live buffers outside the arena, and their number at each stage. Cycles are not freed."""
    alive, counts, empty, run = weakref.WeakSet(), [], acl.Tensor.empty, Stage.run

    def noted(*arguments, **options):
        alive.add((tensor := empty(*arguments, **options))._memory)
        return tensor

    monkeypatch.setattr(acl.Tensor, "empty", staticmethod(noted))
    monkeypatch.setattr(Stage, "run", lambda *a: (run(*a), counts.append(len(alive))))
    gc.disable()
    yield alive, counts
    gc.enable()


@pytest.mark.parametrize("reads_at", [(), (0,), (29,), range(30)], ids=str)
def test_a_value_is_dropped_after_its_last_use(reads_at, buffers):
    """A Reshape to an input's sizes makes the host read, before the rest is planned."""
    body = " ".join(
        f"a{at} = Add(v{at}, v0) v{at + 1} = "
        + (f"Reshape(a{at}, s)" if at in reads_at else f"Identity(a{at})")
        for at in range(30)
    )
    prepared, (alive, counts) = (
        backend.prepare(model("float[6] v0, int64[1] s", body, "v30")),
        buffers,
    )
    for size in (6, 6, -1):  # traced, replayed, and traced again after a replay gives up
        assert_same(prepared.run([counting(6), np.array([size])]), [31 * counting(6)])
        assert max(counts) <= 4  # the two inputs, and one Add's operand and result
        assert not alive
    assert len(counts) >= 3 * (1 + len(reads_at))
    arena = prepared._executor.runner.arena.buffers.values()
    assert sum(memory.buffer.size for memory in arena) <= 2 * ALIGNMENT


def test_what_a_later_node_reads_outlives_a_read_by_the_host():
    body = """d = Add(x, x) e = Add(d, x) r = Reshape(d, a) t = Transpose<perm = [0, 2, 1]>(r)
              u = Reshape(t, b) y = Add(u, e) z = Reshape(x, b)"""
    made = model("float[2, 6] x, int64[3] a, int64[2] b", body, "y z")
    inputs = {"x": counting(2, 6), "a": np.array([2, 2, 3]), "b": np.array([2, 6])}
    agrees(made, inputs, inputs)


def test_a_stray_index_names_its_node():
    made = model("float[3] x, int64[2] i", "y = Gather(x, i)")
    with pytest.raises(IndexError, match=r"node 0 \(Gather\).*-4, outside an axis of size 3$"):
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


@pytest.mark.parametrize(
    ("dtype", "bounds", "expected"),
    [
        ("float32", (-3e38, 2.5e38, 2e38), [-3e38, -1e38, 1e38]),
        ("float32", (3e38, -2.5e38, -2e38), [3e38, 1e38, -1e38]),
        ("float64", (-1.5e308, 1.4e308, 1e308), [-1.5e308, -0.5e308, 0.5e308]),
        ("float64", (1e308, -1e308, 1e-300), []),
        ("int16", (-30_000, 30_000, 25_000), [-30_000, -5_000, 20_000]),
    ],
)
def test_a_range_wider_than_its_dtypes_largest_number(dtype, bounds, expected):
    constants = dict(zip("abc", np.array(bounds, dtype), strict=True))
    (y,) = backend.run_model(model("", "y = Range(a, b, c)", **constants), [])
    np.testing.assert_allclose(y, np.array(expected, dtype), rtol=1e-6, strict=True)


def test_a_range_too_long_for_the_device_is_told_to_change_its_bounds():
    with pytest.raises(RefusedModelError, match="bring limit nearer to start") as caught:
        backend.prepare(model("", "y = Range(a, b, c)", a=0, b=10**15, c=1))
    (node,) = caught.value.report.nodes
    assert [(each.rule, each.values["length"]) for each in node.violations] == [
        ("device.buffer-size", 10**15)
    ]
    assert not node.suggestions


def test_unsqueeze_takes_a_scalar_axis():
    agrees(model("float[2, 3] x", "y = Unsqueeze(x, a)", a=-1), {"x": counting(2, 3)})
    made = model("float[2, 3] x, int64 a", "y = Unsqueeze(x, a)")
    agrees(made, *({"x": counting(2, 3), "a": np.array(axis)} for axis in (0, 1)))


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
