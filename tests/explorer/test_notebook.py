"""The tour, and the command that opens it."""

import argparse
import importlib.util
import json
import re

import pytest

from acl_py.cli import explore, main
from tests.explorer.browser import PATIENCE, TOUR, jupyter_environment


def test_the_saved_tour_has_outputs_and_no_error_or_local_path():
    text = TOUR.read_text("utf-8")
    outputs = [cell["outputs"] for cell in json.loads(text)["cells"] if cell["cell_type"] == "code"]
    assert all(outputs)
    assert not [each for cell in outputs for each in cell if "evalue" in each]
    assert not re.findall(r"/(?:home|root|tmp|opt|work|Users)/|site-packages", text)


def test_explore_copies_the_tour_and_keeps_an_edited_copy(tmp_path):
    tour = explore._notebook(argparse.Namespace(model=None, profile=None, shape=[]))
    copy = explore._working_copy(tmp_path / "new", *tour)
    assert copy.read_bytes() == TOUR.read_bytes()
    copy.write_text("edited")
    assert explore._working_copy(tmp_path / "new", *tour).read_text() == "edited"


def test_explore_names_the_missing_extra(monkeypatch, capsys):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    assert main(["explore"]) == 2
    assert "'explorer' extra" in capsys.readouterr().err


@pytest.mark.slow
def test_the_tour_runs(tmp_path, monkeypatch):
    for name, value in jupyter_environment(tmp_path).items():
        monkeypatch.setenv(name, value)
    import nbclient
    import nbformat

    notebook = nbformat.read(TOUR, 4)
    nbclient.execute(notebook, cwd=str(tmp_path), timeout=PATIENCE)
    assert "application/vnd.jupyter.widget-view+json" in notebook.cells[-1].outputs[-1].data
