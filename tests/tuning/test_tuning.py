"""The tuner. Timings are made up wherever a test depends on who wins."""

import json
import os
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import acl_py as acl
from acl_py import TensorInfo as Info
from acl_py.cli import main
from acl_py.kernels.core import selector
from acl_py.tuning import Timing, Tuner, TuningWarning, store, tuner


def config(count=500):
    infos = Info((count,), "float32"), Info((count, 1), "int32"), Info((50,), "float32")
    return acl.ScatterKernel.validate(*infos, reduction="add").config


def chosen(count=500):
    return acl.ScatterKernel.from_config(config(count)).explain()


@pytest.fixture
def path(tmp_path, monkeypatch):
    """A tuning file in which the general variant, in groups of 64, has won."""
    monkeypatch.setattr(selector, "advisor", None)
    made_up = [Timing("sort", None, 2.0), Timing("general", 64, 1.0)]
    monkeypatch.setattr(tuner, "time_all", lambda kernel: made_up)
    Tuner(tmp_path / "tuning.json").tune(config())
    return tmp_path / "tuning.json"


def rewrite(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_it_times_each_variant_and_local_size_and_the_command_drives_it(tmp_path, capsys):
    timings = Tuner(tmp_path / "a.json").tune(config().replace(bounds="raise"))
    assert {chosen().variant, "general"} <= {each.variant for each in timings}
    assert {None, 64, 128} <= {each.local_size for each in timings if each.variant == "general"}

    configs, out = tmp_path / "configs.jsonl", tmp_path / "b.json"
    lines = config(), config().replace(reduction="avg"), config(None)
    configs.write_text("\n".join(json.dumps(each.to_dict()) for each in lines))
    assert main(["tune", str(configs), "--out", str(out)]) == 1
    errors = capsys.readouterr().err
    assert "scatter.reduction" in errors
    assert "dynamic size" in errors
    assert len(store.load(out)) == 1
    assert main(["tune", str(tmp_path / "missing.json")]) == 2


def test_a_winner_is_used_only_when_enabled_and_only_for_its_configuration(path):
    stored = Tuner(path)
    assert chosen().variant != "general"
    stored.enable()
    assert (chosen().variant, chosen().launches[0].local_size) == ("general", (64,))
    assert "tuner" in chosen().reasons["general"]
    assert chosen(501).variant != "general"

    dynamic = acl.ScatterKernel.from_config(config(None))
    arrays = np.ones(500, "float32"), np.ones((500, 1), "int32"), np.zeros(50, "float32")
    tensors = list(map(acl.Tensor.from_numpy, arrays))
    dynamic.run_op(*tensors)
    assert (dynamic.explain(*tensors).variant, tensors[2].numpy()[1]) == ("general", 500)
    stored.disable()
    assert chosen().variant != "general"


def test_format_1_opens(tmp_path, monkeypatch):
    monkeypatch.setattr(selector, "advisor", None)
    tensors = {
        "updates": {"shape": [500], "dtype": "float32"},
        "indices": {"shape": [500, 1], "dtype": "int32"},
        "dst": {"shape": [50], "dtype": "float32"},
    }
    key = {"op": "scatter", "tensors": tensors, "attrs": {"reduction": "add"}}
    winner = {"config": key, "variant": "general", "local_size": None, "seconds": 1e-5}
    device = acl.Device.default()
    section = {"device": device.name, "driver": device.driver, "winners": [winner]}
    (tmp_path / "t.json").write_text(json.dumps({"format": 1, "devices": [section]}), "utf-16")
    Tuner(tmp_path / "t.json").enable()
    assert chosen().variant == "general"


@pytest.mark.parametrize(
    ("old", "new"),
    [('"driver": "', '"driver": "old '), ("general", "retired"), (": 64", ": 64000")],
)
def test_stale_winners_are_ignored_with_a_warning(path, old, new):
    rewrite(path, old, new)
    Tuner(path).enable()
    with pytest.warns(TuningWarning, match="stale"):
        assert chosen().variant != "general"


@pytest.mark.parametrize("text", ["", '{"format": 1, "devices": [{', "[]", '{"format": "1"}'])
def test_a_damaged_file_is_ignored_and_then_kept_aside(path, text):
    path.write_text(text)
    with pytest.warns(TuningWarning, match="ignoring"):
        damaged = Tuner(path)
    with pytest.warns(TuningWarning, match="moved"):
        damaged.tune(config())
    assert path.with_name("tuning.json.damaged").read_text() == text
    assert len(store.load(path)) == 1


def test_a_newer_file_is_never_overwritten(path):
    rewrite(path, '"format": 1', '"format": 2')
    before = path.read_text()
    with pytest.warns(TuningWarning, match="newer"):
        newer = Tuner(path)
    with pytest.raises(ValueError, match="will not overwrite"):
        newer.tune(config())
    assert path.read_text() == before


def test_a_failed_write_leaves_the_old_file(path, monkeypatch):
    def full_disk(descriptor):
        raise OSError("no space left")

    before = path.read_text()
    monkeypatch.setattr(store.os, "fsync", full_disk)
    with pytest.raises(OSError, match="no space"):
        Tuner(path).tune(config(7))
    assert (path.read_text(), list(path.parent.iterdir())) == (before, [path])


def test_tuners_that_share_a_file_keep_each_others_winners(path):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda count: Tuner(path).tune(config(count)), range(1, 9)))
    assert len(store.load(path)) == 9


@pytest.mark.parametrize("out", ["m.json", "soft", "hard", "notes.txt", "other.json", "pipe", "."])
def test_the_command_leaves_alone_what_is_not_a_tuning_file(out, tmp_path, monkeypatch, capsys):
    def held():
        return {each.name: each.is_file() and each.read_bytes() for each in tmp_path.iterdir()}

    monkeypatch.chdir(tmp_path)
    Path("m.json").write_text(json.dumps(config().to_dict()))
    Path("notes.txt").write_bytes(b"caf\xe9")
    Path("other.json").write_text('{"devices": ["phone"]}')
    os.symlink("m.json", "soft")
    os.link("m.json", "hard")
    os.mkfifo("pipe")
    before = held()
    assert main(["tune", "m.json", "--out", out]) == 2
    assert f"{out} is not a tuning file" in capsys.readouterr().err
    assert held() == before


@pytest.mark.filterwarnings("ignore::acl_py.tuning.TuningWarning")
@pytest.mark.parametrize(
    ("resaved", "winners"),
    [
        (lambda text: json.dumps(json.loads(text), sort_keys=True), 2),
        (lambda text: text[:-50], 1),
        (lambda text: "", 1),
    ],
    ids=["reordered", "cut short", "empty"],
)
def test_the_command_takes_a_tuning_file_in_any_state(path, resaved, winners):
    path.write_text(resaved(path.read_text()))
    (configs := path.with_name("m.json")).write_text(json.dumps(config(7).to_dict()))
    assert main(["tune", str(configs), "--out", str(path)]) == 0
    assert len(store.load(path)) == winners


def test_a_special_file_is_neither_read_nor_moved(path):
    os.mkfifo(pipe := path.with_name("pipe"))
    with pytest.warns(TuningWarning, match="not a regular file"):
        stored = Tuner(pipe)
    with pytest.raises(ValueError, match="will not overwrite"):
        stored.tune(config())
    assert pipe.is_fifo()


@pytest.mark.parametrize("mode", [0o600, 0o664], ids=oct)
def test_the_file_keeps_its_mode_its_owner_and_a_link_to_it(path, mode):
    if os.geteuid() == 0:
        os.chown(path, 1234, 5678)
    path.chmod(mode)
    (link := path.with_name("link")).symlink_to(path)
    before = path.stat()
    Tuner(link).tune(config(7))
    after = path.stat()
    assert (after.st_mode, after.st_uid, after.st_gid) == (
        before.st_mode,
        before.st_uid,
        before.st_gid,
    )
    assert (link.is_symlink(), len(store.load(path))) == (True, 2)


def test_a_relative_path_outlives_a_change_of_folder(path, monkeypatch, tmp_path_factory):
    monkeypatch.chdir(path.parent)
    stored = Tuner(path.name)
    monkeypatch.chdir(tmp_path_factory.mktemp("elsewhere"))
    stored.tune(config(7))
    assert len(store.load(path)) == 2


@pytest.mark.parametrize("key", ["format", "local_size", "seconds"])
@pytest.mark.parametrize("number", ["9" * 4000, "9" * 5000, "1e999", "NaN", "-1"], ids=len)
def test_an_absurd_number_gets_a_short_warning(path, key, number):
    path.write_text(re.sub(rf'("{key}": )[\d.]+', rf"\g<1>{number}", path.read_text()))
    with pytest.warns(TuningWarning, match="ignoring") as caught:  # noqa: PT031 - either may warn
        Tuner(path).enable()
        assert chosen().variant != "general"
    assert len(str(caught[0].message)) < 1000


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"format": 1', '"format": "1"', "format cannot be '1'"),
        ('"variant": "general"', '"variant": null', "variant cannot be None"),
        ('"driver"', '"drivers"', "with the key 'driver'"),
        ("{", "// mine\n{", "not valid JSON"),
    ],
)
def test_the_warning_names_the_damage(path, old, new, cause):
    rewrite(path, old, new)
    with pytest.warns(TuningWarning, match=cause):
        Tuner(path)
