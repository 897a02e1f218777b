"""`acl-py fix`."""

import os
from pathlib import Path

import numpy as np
import onnx
import pytest

from acl_py.cli import main
from acl_py.onnx import check, fixing
from acl_py.onnx.fixing import saving
from tests.onnx.support import assert_same, counting, model, onnx_runtime

ROWS, TABLE = np.array([99, 0, 1, 1]), counting(100, 3)
USUAL = "m.onnx -o out.onnx --shape i=4"


def held():
    return {each: each.read_bytes() for each in Path().rglob("*") if each.is_file()}


@pytest.fixture
def fix(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    made = model("int64[n] i", "table = Neg(w) y = Gather(table, i)", w=-TABLE)
    onnx.save(made, "m.onnx", save_as_external_data=True, location="weights.onnx")
    np.save("i.npy", ROWS)
    return lambda arguments: (main(["fix", *arguments.split(" ")]), *capsys.readouterr())


def test_it_writes_one_file_that_the_profile_takes(fix):
    before = held()
    status, out, err = fix(f"{USUAL} --profile acl --range i=0:99")
    assert (status, err) == (0, "")
    assert "Before: acl refuses 1 of 2 nodes\nAfter:  acl refuses 0 of 2 nodes" in out
    assert held() == before | {Path("out.onnx"): Path("out.onnx").read_bytes()}
    assert check("out.onnx", profile="acl")
    result = onnx.load("out.onnx", load_external_data=False)
    assert_same(onnx_runtime(result, {"i": ROWS}), [TABLE[ROWS]])


def test_it_names_the_range_that_it_lacks(fix):
    status, out, _ = fix(f"{USUAL} --profile acl i.npy")
    assert status == 0
    assert "--range that fits it for 'i'" in out
    assert "on your inputs" in out


def test_weights_that_do_not_fit_go_beside_it(fix, monkeypatch):
    monkeypatch.setattr(saving, "_MOST_INSIDE", 0)
    assert fix(USUAL)[0] == 0
    (weights,) = Path().glob("out.onnx.*.data")
    assert weights.read_bytes() == TABLE.tobytes()
    assert_same(onnx_runtime(onnx.load("out.onnx"), {"i": ROWS}), [TABLE[ROWS]])


def test_nothing_is_written_if_one_bit_differs(fix, monkeypatch):
    def faulty(revision, repair=fixing.repair):
        repair(revision)
        revision.scope.constant("table")[0, 0] = -0.0

    monkeypatch.setattr(fixing, "repair", faulty)
    Path("out.onnx").write_text("mine")
    before = held()
    status, out, err = fix(f"{USUAL} i.npy")
    assert (status, out, held()) == (1, "", before)
    assert "'y' would differ in 1 of 12 elements" in err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        *(
            (f"m.onnx i.npy -o {out}.onnx", "would replace the input")
            for out in ("m", "./m", "no/../m", "soft", "hard", "here/m", "weights", "rows")
        ),
        ("soft.onnx i.npy -o m.onnx", "would replace the input"),
        ("m.onnx i.npy -o no/out.onnx", "no such folder"),
        ("m.onnx i.npy -o here.onnx", "not a regular file"),
        ("m.onnx i.npy -o out.txt", "must end in .onnx"),
        ("i.npy -o out.onnx", "not an ONNX model"),
        ("m.onnx -o out.onnx", "a file or --shape"),
        ("m.onnx -o out.onnx --shape i=5 i.npy", "has shape (5,), got (4,)"),
        (f"{USUAL} --seed -1", "--seed must be"),
        (f"{USUAL} --range j=0:1", "'j', which is no integer"),
        (f"{USUAL} --range y=0:1", "'y', which is no integer"),
        (f"{USUAL} --range i=0:1 --range i=0:2", "twice"),
        (f"{USUAL} --range i=0:{2**63}", "more than int64 can hold"),
        (f"{USUAL} --range i=0:98 i.npy", "'i' holds 0 to 99, outside its --range"),
        (f"{USUAL} --range i=0:100000", "on these inputs"),
    ],
)
def test_bad_input_is_named_and_nothing_is_touched(arguments, cause, fix):
    for link, target in {"soft.onnx": "m.onnx", "rows.onnx": "i.npy", "here": "."}.items():
        os.symlink(target, link)
    os.link("m.onnx", "hard.onnx")
    os.mkdir("here.onnx")
    before = held()
    status, out, err = fix(arguments)
    assert (status, out, held()) == (2, "", before)
    assert cause in err


@pytest.mark.parametrize("given", ["i", "i=1", "i=2:1", "i=0:1.5", "=0:1"])
def test_a_range_is_two_integers_in_order(given, fix, capsys):
    with pytest.raises(SystemExit):
        fix(f"{USUAL} --range {given}")
    assert "expected NAME=LOW:HIGH" in capsys.readouterr().err


def test_the_range_of_an_inner_value_is_checked_too(fix):
    onnx.save(model("float[2] x", "n = Size(x) y = Identity(x)"), "m.onnx")
    assert "'n' holds 2 to 2, outside" in fix("m.onnx -o out.onnx --range n=0:1")[2]


def test_a_model_that_cannot_run_is_not_written(fix):
    onnx.save(model("float[2, 2] x", "y = Det(x)"), "m.onnx")
    status, _, err = fix("m.onnx -o out.onnx")
    assert (status, "Det" in err, Path("out.onnx").exists()) == (1, True, False)


def test_names_stay_text(fix):
    made, name = model("int64[4] i", "y = Gather(w, i)", w=TABLE), "\x1b[2J\n"
    made.graph.input[0].name = made.graph.node[0].input[1] = made.graph.node[0].name = name
    onnx.save(made, "m.onnx")
    out = fix("m.onnx -o out.onnx --profile acl")[1]
    assert (out.count(repr(name)), "\x1b" in out) == (2, False)
