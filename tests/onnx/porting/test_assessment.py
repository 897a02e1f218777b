import html.parser
import json

import attrs
import numpy as np
import pytest

from acl_py.cli import main
from acl_py.onnx import assess, check
from acl_py.validate import DeviceInfo
from acl_py.validate.io import devices
from tests.onnx.support import counting, model

BOARD = DeviceInfo("Board", "r1", "gpu", 4, 2**20, 2**22, 2**15, 256, False, True, False)
# Board has no float64, so it refuses all from the first Cast to the second.
MIXED = model(
    "float[2, 4] x",
    """k = Mul(w, w) a = MatMul(x, k) d = Cast<to = 11>(a) e = Exp(d) m = MatMul(e, v)
    n = MatMul(m, v) f = Cast<to = 1>(n) y = Add(f, a)""",
    w=counting(4, 8),
    v=counting(8, 8, dtype="float64"),
)


@pytest.fixture
def board(tmp_path):
    (path := tmp_path / "board.json").write_text(devices.written([BOARD]))
    return path


@pytest.fixture
def cli(tmp_path, capsys):
    def run(made, *flags):
        (path := tmp_path / "model.onnx").write_bytes(made.SerializeToString())
        return main(["check", str(path), *map(str, flags)]), *capsys.readouterr()

    return run


@pytest.mark.parametrize(
    ("body", "weight", "expected"),
    [
        ("y = Conv<group = 2, strides = [2, 2]>(x, w)", (6, 2, 3, 3), 6 * 3 * 3 * 2 * 9),
        ("y = ConvTranspose<strides = [2, 2]>(x, w)", (4, 5, 2, 2), 4 * 49 * 5 * 4),
        ("y = MatMul(x, w)", (7, 3), 4 * 7 * 7 * 3),
        ("f = Flatten(x) y = Gemm<transB = 1>(f, w)", (10, 196), 1960),
        ("y = Mul(x, w)", (7,), 0),
    ],
)
def test_multiply_adds(body, weight, expected):
    found = assess(model("float[1, 4, 7, 7] x", body, w=counting(*weight))).to_dict()["model"]
    assert (found["multiply_adds"], found["weight_bytes"]) == (expected, 4 * np.prod(weight))


def test_the_measures_leave_folded_nodes_out():
    found = assess(MIXED).to_dict()["model"]
    assert (found["nodes"], found["folded_nodes"], found["multiply_adds"]) == (7, 1, 64 + 256)
    assert found["peak_activation_bytes"] == 64 + 128 + 128  # `a` waits for the Add
    assert found["sizes_known"]


def test_unknown_sizes_give_a_lower_bound():
    text = str(assess(model("float[n, 4] x", "y = MatMul(x, w)", w=counting(4, 4))))
    assert "at least 0" in text
    assert "try --shape" in text


def test_a_target_has_its_share_partitions_and_ranked_causes(board):
    (target,) = assess(MIXED, devices=[board]).to_dict()["targets"]
    assert target["taken"] == {"nodes": 2, "multiply_adds": 64}
    parts = [(each["on_target"], each["nodes"], each["bytes_in"]) for each in target["partitions"]]
    assert parts == [(True, (1,), 0), (False, (2, 3, 4, 5, 6), 64), (True, (7,), 64)]
    assert target["crossing_bytes"] == 128
    causes = [(each["op"], each["rule"], each["nodes"], each["wins"]) for each in target["causes"]]
    assert causes == [
        ("MatMul", "device.float64", [4, 5], {"nodes": 2, "multiply_adds": 256}),
        ("Cast", "device.float64", [2, 6], {"nodes": 2, "multiply_adds": 0}),
        ("Exp", "device.float64", [3], {"nodes": 1, "multiply_adds": 0}),
    ]


def test_a_node_with_two_causes_is_won_by_neither(board):
    made = model("double[400, 400] x", "y = MatMul(x, x)")
    causes = assess(made, devices=[board]).to_dict()["targets"][0]["causes"]
    assert {each["rule"] for each in causes} == {"device.float64", "device.buffer-size"}
    assert {(each["wins"]["nodes"], each["blocks"]["nodes"]) for each in causes} == {(0, 1)}


def test_branches_that_do_not_meet_share_partitions(board):
    made = model("float[2] x, double[2] z", "a = Exp(x) b = Exp(z) c = Exp(a) d = Exp(b)", "c d")
    (target,) = assess(made, devices=[board]).to_dict()["targets"]
    assert [each["nodes"] for each in target["partitions"]] == [(0, 2), (1, 3)]


def test_a_model_larger_than_the_device_is_refused(cli, board):
    made = model("float[200000] x", " ".join(f"{n} = Exp(x)" for n in "abcde"), "a b c d e")
    status, out, _ = cli(made, "--device", board)
    assert status == 1
    assert "4.0 MiB: TOO LITTLE" in out


def test_targets_stand_side_by_side(cli, board):
    flags = "--profile", "acl", "--beside", "ge", "--device", board
    status, out, _ = cli(MIXED, *flags)
    assert status == 1
    assert ["target", "acl", "ge", "Board"] in [line.split() for line in out.splitlines()]
    assert "wins:  2 nodes with 256 (80.0%) multiply-adds" in out
    document = json.loads(cli(MIXED, *flags, "--json")[1])
    first = check(MIXED, profile="acl").to_dict() | {"verdict": "refused"}
    assert {key: document[key] for key in first} == first
    assert document["targets"][1]["report"] == check(MIXED, profile="ge").to_dict()


def test_names_stay_text(cli, board, tmp_path):
    name = "<script>\x1b[2J&amp;"
    made = model("double[2] x", "y = Exp(x)")
    made.graph.node[0].name = name
    board.write_text(devices.written([attrs.evolve(BOARD, name=name)]))
    _, out, _ = cli(made, "--device", board, "--html", page := tmp_path / "report.html")
    assert repr(name) in out
    assert "\x1b" not in out
    parser, tags, words = html.parser.HTMLParser(), [], []
    parser.handle_starttag, parser.handle_data = lambda *tag: tags.append(tag), words.append
    parser.feed(page.read_text())
    assert f"node 0 (Exp {name!r})" in words
    assert not any(tag == "script" or {"src", "href"} & {*dict(keys)} for tag, keys in tags)


def test_the_page_never_replaces_an_input(cli, tmp_path):
    (link := tmp_path / "link.html").symlink_to("model.onnx")
    status, _, error = cli(MIXED, "--html", link)
    assert (status, "would replace the input" in error) == (2, True)
    assert link.read_bytes() == MIXED.SerializeToString()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_description_of_this_machine_is_read_back(encoding, tmp_path, capsys):
    from acl_py import Device

    assert main(["devices", "--json"]) == 0
    (path := tmp_path / "here.json").write_text(capsys.readouterr().out, encoding, newline="\r\n")
    assert Device.default().info in devices.read(path)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"format": 1', '"format": 2', "its format is 2"),
        ('"devices"', '"phones"', 'no list of "devices"'),
        ('"float64"', '"fp64"', 'no "float64"'),
        ('"float64": false', '"float64": "false"', "\"float64\" cannot be 'false'"),
        ('"max_group": 256', '"max_group": -1', '"max_group" cannot be -1'),
        ('"gpu"', '"npu"', "\"kind\" cannot be 'npu'"),
        ("]\n}", "", "not valid JSON"),
    ],
)
def test_a_damaged_description_names_its_fault(old, new, cause, cli, board):
    board.write_text(board.read_text().replace(old, new))
    status, out, error = cli(MIXED, "--device", board)
    assert (status, out) == (2, "")
    assert cause in error
