"""Reading a model: its formats, and damage."""

import gc
import os
import random

import onnx
import pytest

from acl_py.onnx import ModelError, check
from tests.onnx.support import MODELS, counting, declaring, model

X = "float[2, 3] x"


@pytest.mark.parametrize("extension", ["json", "textproto", "pbtxt", "onnxtxt"])
def test_the_text_formats(extension, tmp_path):
    made = declaring(model(X, "y = Add(x, w)", w=counting(4)), "output", "y", "float32", [2, 3])
    onnx.save(made, path := tmp_path / f"model.{extension}")
    content = path.read_bytes()
    for saved in (content, b"\xef\xbb\xbf" + content.replace(b"\n", b"\r\n")):
        path.write_bytes(saved)
        assert check(path).to_dict() == check(made).to_dict()
    path = path.rename(path.with_suffix(path.suffix.upper()))
    assert check(path).to_dict() == check(made).to_dict()
    for damaged in (content[:-9], b"\xff\x1b[2J", b"\x1b[2J"):
        path.write_bytes(damaged)
        with pytest.raises(ModelError, match=r"not an ONNX model in the \w+ format: .") as caught:
            check(path)
        assert str(caught.value).isprintable()


def with_dims(*dims):
    made = model(X, "y = Add(x, w)", w=counting(3))
    made.graph.initializer[0].dims[:] = dims
    return made


WHOLE = (MODELS / "detection.torchscript.onnx").read_bytes()


@pytest.mark.parametrize(
    ("made", "message"),
    [
        (b"", "the file is empty"),
        (b"version https://git-lfs.github.com/spec/v1\n", "not an ONNX model"),
        (WHOLE[:1000], "cut short"),
        (WHOLE[:2], "no graph"),
        (model(X, "a = Add(x, y) y = Add(x, a)"), "a cycle through node"),
        (model(X, "y = Add(x, y)"), "a cycle through node"),
        (model(X, "y = Add(x, z)"), "node 0 (Add) needs 'z', which nothing defines"),
        (model(X, "z = Add(x, x)"), "outputs needs 'y'"),
        (model(X, "y = Add(x, x) y = Sub(x, x)"), "'y' is defined 2 times"),
        *(
            (
                declaring(model(X, "y = Add(x, w)", "y w", w=counting(3)), where, "w", "int8"),
                "'w' is declared as int8, but is stored as float32",
            )
            for where in ("input", "output")
        ),
        (
            declaring(model(X, "y = Add(x, x)", "y x"), "output", "x", "int8"),
            "'x' is declared as float32, but is an output as int8",
        ),
        (with_dims(10**15), "'w' does not hold"),
        (with_dims(-1), "'w' has a negative size"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_damaged_model(made, message, cli):
    status, out, err = cli(made)
    assert (status, out) == (2, "")
    assert message in err


def test_paths_and_shapes_that_cannot_be_used(cli, tmp_path):
    for path, message in ((tmp_path / "no", "No such file"), (os.devnull, "not a regular file")):
        with pytest.raises(ModelError, match=message):
            check(path)
    made = model("float[n, 3] x", "y = Identity(x)")
    assert "its inputs are 'x'" in cli(made, "--shape", "z=1")[2]
    assert "has shape (None, 3), got (1, 4)" in cli(made, "--shape", "x=1,4")[2]
    assert "must be from 0" in cli(made, "--shape", f"x={2**70},3")[2]
    assert "twice" in cli(made, "--shape", "x=1,3", "--shape", "x=2,3")[2]
    with pytest.raises(SystemExit, match="2"):
        cli(made, "--shape", "x=1,-3")


@pytest.mark.slow
@pytest.mark.parametrize("path", sorted(MODELS.glob("*.onnx")), ids=lambda path: path.stem)
def test_changed_bytes_give_a_report_or_a_clear_error(path, cli):
    rng, statuses = random.Random(0), set()
    for _ in range(60):
        damaged = bytearray(path.read_bytes())
        damaged[rng.randrange(len(damaged))] = rng.choice([0, 1, 2, 7, 127, 255])
        status, out, err = cli(bytes(damaged))
        assert ("cannot check" in err) if status == 2 else (" nodes: " in out)
        statuses.add(status)
    assert len(statuses) > 1


def test_the_cycle_collector_is_on_again_after_a_failure(tmp_path):
    with pytest.raises(ModelError):
        check(tmp_path / "missing.onnx")
    assert gc.isenabled()
