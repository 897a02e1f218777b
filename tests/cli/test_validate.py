"""`acl-py validate` and `acl-py rules`."""

import io
import json
import subprocess
import sys
from pathlib import Path

import pytest

import acl_py as acl
from acl_py.cli import main
from acl_py.validate.io import files
from acl_py.validate.registry import CONFIG_TYPES

GOOD = acl.ScatterKernel.cases.example.to_dict()
LINE, PRETTY = json.dumps(GOOD), json.dumps(GOOD, indent=1)
WIDE = LINE.replace("int32", "int64")  # ours takes it, and ACL does not


@pytest.fixture
def check(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(content, *flags):
        Path("f").write_bytes(content.encode() if isinstance(content, str) else content)
        return main(["validate", "f", *flags]), *capsys.readouterr()

    return run


def line_with(text, word):
    return text[: text.index(word)].count("\n") + 1


def test_the_exit_status_is_the_worst_verdict(check):
    assert check(WIDE) == (0, "f:1: scatter: accepted\n", "")
    status, out, _ = check(f"{LINE}\n{WIDE}\n", "--profile", "ACL")
    assert status == 1
    assert "f:2: scatter for acl: refused\n  error[acl.scatter.index-dtype]" in out
    assert out.endswith("try:   indices.dtype = int32\n1 accepted, 1 refused\n")
    status, out, err = check(f"{LINE[:-9]}\n\n{WIDE}\n", "--profile", "acl")
    assert (status, out.splitlines()[-1]) == (2, "1 refused, 1 unreadable")
    assert err.startswith("acl-py: f:1: not valid JSON")


def test_the_flag_replaces_the_files_profile(check):
    text = json.dumps(json.loads(WIDE) | {"profile": "acl"})
    assert (check(text)[0], check(text, "--profile", "none")[0]) == (1, 0)
    assert "did you mean 'openvino'?" in check(text, "--profile", "openvin")[2]


def test_json_output_has_an_object_for_each_line(check):
    _, out, _ = check(f'{WIDE}\n{{"op": 3}}', "--json", "--profile", "acl")
    refused, unreadable = map(json.loads, out.splitlines())
    assert [each["rule"] for each in refused["violations"]] == ["acl.scatter.index-dtype"]
    assert refused["suggestions"] == [
        {"changes": ["indices.dtype: int64 -> int32"], "config": GOOD | {"profile": "acl"}}
    ]
    assert unreadable == {"line": 2, "error": "a configuration lacks 'tensors'"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "text",
    [
        f"\n{LINE}\n \n\n{LINE}",
        f"{PRETTY}\n\ufeff{PRETTY}\n",
        f"[\n{PRETTY},\n{LINE}]",
        f"{LINE.upper().replace('FALSE', 'false').replace('TRUE', 'true')}\n{LINE}",
    ],
    ids=["lines", "appended", "array", "capitals"],
)
def test_a_file_reads_like_a_clean_one(text, newline, encoding):
    saved = io.BytesIO(text.replace("\n", newline).encode(encoding))
    assert [entry.config.to_dict() for entry in files.parse(files.decode(saved))] == [GOOD, GOOD]


@pytest.mark.parametrize(
    ("right", "wrong", "advice"),
    [
        ('"tensors"', '"tensor"', "did you mean 'tensors'?"),
        ('"indices"', '"indexes"', "did you mean 'indices'?"),
        ('"bounds"', '"bonds"', "did you mean 'bounds'?"),
        ('"scatter"', '"scater"', "did you mean 'scatter'?"),
        ('"int32"', '"itn32"', "did you mean 'int32'?"),
        ('"int32"', '"i8"', "int64 to NumPy and int8 to OpenVINO"),
        ('"int32"', '"int32", "layout": "nwhc"', "did you mean 'nhwc'?"),
        ('"format": 1', '"profile": "cldn"', "did you mean 'cldnn'?"),
        ('"format": 1', '"format": 2', "upgrade acl_py"),
        ('"add"', "add", "not valid JSON"),
    ],
)
def test_a_slip_is_named_with_its_line(check, right, wrong, advice):
    status, _, err = check("\n" + PRETTY.replace(right, wrong))
    assert status == 2
    assert err.startswith(f"acl-py: f:{line_with(PRETTY, right) + 1}: ")
    assert advice in err


def test_a_misspelt_attribute_value_is_a_refusal_at_its_line(check):
    status, out, _ = check(PRETTY.replace('"add"', '"addd"'))
    assert status == 1
    assert out.startswith(f"f:{line_with(PRETTY, 'reduction')}: scatter: refused")
    assert "try:   reduction = 'add'" in out


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no configuration"),
        ("[]", "no configuration"),
        (f"[{LINE},", "cut short"),
        ("[" * 10**6, "nested too deeply"),
        (LINE.replace('"add"', "[" * 500 + "]" * 500), "nested too deeply"),
        (LINE.replace("[6]", f"[{'9' * 10**5}]"), "too long"),
        (LINE.replace("[6]", str([2**40] * 3)), "too large"),
        (LINE.replace("[6]", str([1] * 10**5)), "rank is at most 8"),
        (LINE.replace("scatter", "x" * 10**6), "unknown op"),
        (LINE.replace('"op"', '"OP": "copy", "op"'), "'op' is given twice"),
        ("{oops}\n" * 10**5, "stopped reading"),
        (bytes(range(256)), "not valid JSON"),
        (b" " * (files.MAX_BYTES + 1), "larger than 32 MiB"),
    ],
    ids=range(13),
)
def test_absurd_input_is_refused_briefly(check, content, cause):
    status, _, err = check(content)
    assert status == 2
    assert cause in err
    assert len(err) < 4000


def test_a_missing_file_is_unreadable(tmp_path, capsys):
    assert main(["validate", str(tmp_path / "absent")]) == 2
    assert "No such file" in capsys.readouterr().err


def test_standard_input_is_validated_without_opencl():
    script = (
        "import sys; from acl_py.cli import main; "
        "sys.exit(main(['validate', '-']) + 10 * ('pyopencl' in sys.modules))"
    )
    done = subprocess.run([sys.executable, "-c", script], input=LINE.encode(), capture_output=True)
    assert (done.returncode, done.stdout.strip()) == (0, b"<stdin>:1: scatter: accepted")


def test_rules_lists_every_rule(capsys):
    assert main(["rules"]) == 0
    out = capsys.readouterr().out
    for kind in CONFIG_TYPES.values():
        for profile in (None, *kind.profiles):
            for rule in kind.schema().rules(profile, device=True):
                assert f"  {rule.id}" in out
                assert rule.statement in out
    assert main(["rules", "Scatter"]) == 0
    out = capsys.readouterr().out
    assert "where: k = indices.shape[-1]" in out
    assert "shuffle" not in out
    assert main(["rules", "scater"]) == 2
    assert "did you mean 'scatter'?" in capsys.readouterr().err
