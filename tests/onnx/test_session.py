"""`Session`: ONNX Runtime's calls, files of weights, pickling and memory."""

import gc
import pickle
import tracemalloc

import numpy as np
import onnx
import onnxruntime
import pytest

import acl_py as acl
from acl_py.onnx import ModelError, Session
from tests.onnx.support import assert_same, counting, declaring, model

FEED = {"x": counting(2, 3)}


def adding():
    made = model("float[batch, 3] x", "y = Add(x, w) z = Add(y, y)", "y z", w=counting(3))
    for name in "yz":
        declaring(made, "output", name, "float32", ["batch", 3])
    return made


@pytest.fixture
def path(tmp_path):
    (folder := tmp_path / "model").mkdir()
    how = {"save_as_external_data": True, "location": "m.data", "size_threshold": 0}
    onnx.save(adding(), folder / "m.onnx", **how)
    return folder / "m.onnx"


def test_it_takes_onnx_runtimes_calls(path):
    ours, theirs = Session(path), onnxruntime.InferenceSession(path)
    for listing in ("get_inputs", "get_outputs"):
        expected = [(each.name, each.type, each.shape) for each in getattr(theirs, listing)()]
        assert getattr(ours, listing)() == expected
    for names, feed in [(None, FEED), (["z", "y"], FEED), ([], FEED), (["z"], {"x": [[1, 2, 3]]})]:
        assert_same(ours.run(names, feed), theirs.run(names, feed))


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ((["q"], FEED), ModelError, "no output 'q'; its outputs are 'y', 'z'"),
        ((None, {}), ModelError, "inputs are 'x', got none"),
        ((None, {"x": np.zeros((2, 3))}), ModelError, "'x' is float32, got float64"),
        ((None, {"x": [[1], [2, 3]]}), ModelError, "'x' is float32"),
        (("y", FEED), TypeError, "a list of the outputs' names"),
    ],
)
def test_a_wrong_call(arguments, error, message, path):
    with pytest.raises(error, match=message):
        Session(path).run(*arguments)


def test_a_list_is_not_truncated():
    session = Session(model("int64[1] x", "y = Identity(x)").SerializeToString())
    with pytest.raises(ModelError, match="cannot hold"):
        session.run(None, {"x": [1.5]})


def test_weights_may_be_linked_as_in_a_hubs_cache(path, tmp_path):
    (snapshot := tmp_path / "snapshot").mkdir()
    for file in path.parent.iterdir():
        (snapshot / file.name).symlink_to(file)
    assert_same(Session(snapshot / "m.onnx").run(None, FEED), Session(path).run(None, FEED))


@pytest.mark.parametrize(
    ("key", "value", "cause"),
    [
        ("location", "gone", "No such file"),
        ("location", "../outside", "outside the model's folder"),
        ("location", "{outside}", "outside the model's folder"),
        ("location", "link", "outside the model's folder"),
        ("location", ".", "not a regular file"),
        ("offset", "4", "cut short, at 12 bytes"),
        ("offset", "-4", "at -4"),
        ("length", "8", "needs 12 bytes, not 8"),
        ("length", "many", "'many'"),
    ],
)
def test_weights_that_cannot_be_read(key, value, cause, path, tmp_path):
    (outside := tmp_path / "outside").write_bytes(bytes(12))
    path.with_name("link").symlink_to(outside)
    made = onnx.load(path, load_external_data=False)
    (entry,) = (each for each in made.graph.initializer[0].external_data if each.key == key)
    entry.value = value.format(outside=outside)
    path.write_bytes(made.SerializeToString())
    with pytest.raises(ModelError, match=f"cannot read the tensor 'w' from .*{cause}"):
        Session(path)


def test_a_pickle_has_the_model_its_device_and_its_seed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    onnx.save(model("", "y = RandomUniform<shape = [5]>()"), "m.onnx")
    for device in acl.Device.all():
        pickled = pickle.dumps(session := Session("m.onnx", device=device, seed=7))
        with monkeypatch.context() as elsewhere:
            elsewhere.chdir("/")
            again = pickle.loads(pickled)
        assert again.device == device
        assert_same(again.run(None, {}), session.run(None, {}))


@pytest.mark.parametrize("stored", ["initializer", "overridable", "node"])
def test_the_host_keeps_no_weights(stored, tmp_path):
    weights = counting(2**21)
    made = model("float[1] x", "y = Add(x, w)", w=weights)
    if stored == "overridable":
        declaring(made, "input", "w", "float32", weights.shape)
    if stored == "node":
        tensor = made.graph.initializer.pop()
        made.graph.node.insert(0, onnx.helper.make_node("Constant", [], ["w"], value=tensor))
    onnx.save(made, tmp_path / "m.onnx")
    Session(tmp_path / "m.onnx")  # so that all is imported
    tracemalloc.start()
    session = Session(tmp_path / "m.onnx")
    gc.collect()
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held < weights.nbytes / 8
    assert sum(node.proto.ByteSize() for node in session._executor._whole.nodes) < 1000
    assert_same(session.run(None, {"x": [1]}), [weights + 1])


def test_a_model_that_needs_more_than_the_device_has():
    size = acl.Device.default().info.max_buffer // 4
    count = acl.Device.default().info.global_memory // (4 * size) + 1
    copies = " ".join(f"c{at} = CumSum({f'c{at - 1}' if at else 'e'}, axis)" for at in range(count))
    total = " ".join(f"s{at} = Sum(c{at}, s{at + 1})" for at in reversed(range(count)))
    body = f"e = Expand(x, size) {copies} s{count} = Identity(e) {total} y = ReduceMax(s0)"
    session = Session(model("float[1] x", body, size=[size], axis=0).SerializeToString())
    with pytest.raises(MemoryError, match=r"bytes are needed, and .* has"):
        session.run(None, {"x": [1]})
