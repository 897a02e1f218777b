"""`acl-py run`."""

import re
import zipfile
from pathlib import Path

import numpy as np
import onnx
import pytest

import acl_py as acl
from acl_py.cli import main
from acl_py.graph.running import Runner
from tests.onnx.support import counting, model

X, ROWS = counting(4, 3), np.array([3, 0, 1, 1])


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    body = "g = Gather(x, i) a = Add(g, w) file = Gather(a, i)"
    onnx.save(model("float[n, 3] x, int64[n] i", body, "file", w=counting(3)), "m.onnx")
    np.savez_compressed("both.npz", x=X, i=ROWS)
    np.save("x.npy", np.asfortranarray(X.astype(">f4")))
    np.save("other.npy", ROWS)
    return lambda *arguments: (main(["run", *arguments]), *capsys.readouterr())


@pytest.mark.parametrize("inputs", [["both.npz"], ["x.npy", "i=other.npy"]], ids=str)
def test_it_writes_the_outputs_and_their_digest(inputs, run):
    status, out, err = run("m.onnx", *inputs, "--out", "out.npz")
    assert (status, err) == (0, "")
    assert out.startswith("'file': float32[4, 3]\nbd74aca705604c6e  ")
    with np.load("out.npz") as written:
        assert np.array_equal(written["file"], (X[ROWS] + counting(3))[ROWS])


def test_random_inputs_follow_the_seed(run):
    first, again, other = (run("m.onnx", "--shape", "i=5", "--seed", seed) for seed in "001")
    assert first == again != other
    assert "float32[5, 3]" in first[1]


def test_a_terminal_is_shown_the_compiling(run, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    assert re.search("Compiling kernels.*100%", run("m.onnx", "both.npz")[2])


def test_it_lists_the_time_of_each_node(run):
    names = re.findall(r"\d us  (.*)", run("m.onnx", "both.npz", "--times")[1])
    assert names == ["node 0 (Gather)", "node 1 (Add)", "node 2 (Gather)", "in all"]


def test_two_devices_agree_or_the_first_wrong_node_is_named(run, monkeypatch):
    both = ["m.onnx", "both.npz", *["--device", acl.Device.default().name] * 2]
    status, out, _ = run(*both)
    assert (status, out.splitlines()[-1]) == (0, "The devices agree.")
    errors, constant = {}, Runner.constant

    def faulty(runner, storage):
        return acl.add(constant(runner, storage), errors.setdefault(runner, len(errors)))

    monkeypatch.setattr(Runner, "constant", faulty)
    status, out, _ = run(*both)
    assert (status, out.splitlines()[-1]) == (1, "The devices differ, first at node 1 (Add).")


@pytest.mark.slow
def test_a_product_that_one_device_fuses_is_not_blamed(run, monkeypatch):
    body = "p = MatMul(x, m) q = Mul(p, p) g = Gather(q, i) y = Add(g, w)"
    onnx.save(
        model("float[n, 3] x, int64[n] i", body, "y", m=counting(3, 2), w=counting(2)), "f.onnx"
    )
    runners, begin, constant = [], Runner.__init__, Runner.constant

    def first_as_a_gpu(runner, device):
        begin(runner, device)
        runner.fuses_for_gpu = not runners
        runners.append(runner)

    def faulty(runner, storage):
        return acl.add(constant(runner, storage), runners.index(runner) * (storage.info.size == 2))

    monkeypatch.setattr(Runner, "__init__", first_as_a_gpu)
    monkeypatch.setattr(Runner, "constant", faulty)
    out = run("f.onnx", "both.npz", *["--device", acl.Device.default().name] * 2)[1]
    assert out.splitlines()[-1] == "The devices differ, first at node 3 (Add)."


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ("cut.onnx", 2, "damaged or cut short"),
        ("gone.onnx", 2, "No such file"),
        ("m.onnx", 2, "give the input 'x'"),
        ("m.onnx gone.npy", 2, "'gone.npy': No such file"),
        ("m.onnx cut.npz", 2, "cannot read 'cut.npz'"),
        ("m.onnx m.onnx", 2, "not an .npy or .npz file"),
        ("m.onnx --seed 1 other.zip", 2, "a zip archive, but not of .npy files"),
        ("m.onnx x.npy both.npz", 2, "'x' is given twice"),
        ("m.onnx x=other.npy", 2, "'x' is float32, got int64"),
        ("m.onnx x.npy other.npy", 2, "inputs are 'x', 'i'"),
        ("m.onnx --shape z=1", 2, "--shape names 'z'"),
        ("m.onnx i=other.npy --shape x=2,3", 2, "node 0 (Gather)"),
        ("m.onnx --shape x=1000000000000000,3", 1, "allocate"),
        ("m.onnx both.npz --out both.npz", 2, "would replace the input"),
        ("m.onnx both.npz --out no/../both.npz", 2, "would replace the input"),
        ("m.onnx both.npz --out no/out.npz", 2, "cannot write 'no/out.npz'"),
    ],
)
def test_a_fault_gets_one_error_and_no_file(arguments, status, cause, run):
    for whole in (Path("m.onnx"), Path("both.npz")):
        whole.with_stem("cut").write_bytes(whole.read_bytes()[:60])
    with zipfile.ZipFile("other.zip", "w") as archive:
        archive.writestr("x", "text")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    got, _, err = run("--out", "out.npz", *arguments.split())
    assert (got, err.count("\n")) == (status, 1)
    assert cause in err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
