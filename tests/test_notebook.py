"""The tour, and the live explorer in a browser."""

import http.client
import importlib.util
import json
import re

import pytest

from acl_py.cli import explore, main
from tests.browser import PATIENCE, ROOT, jupyter_environment, notebook_page, served

TOUR = ROOT / "notebooks" / "explorer.ipynb"


def test_the_saved_tour_has_outputs_and_no_error_or_local_path():
    text = TOUR.read_text("utf-8")
    outputs = [cell["outputs"] for cell in json.loads(text)["cells"] if cell["cell_type"] == "code"]
    assert all(outputs)
    assert not [each for cell in outputs for each in cell if "evalue" in each]
    assert not re.findall(r"/(?:home|root|tmp|opt|work|Users)/|site-packages", text)


def test_explore_copies_the_tour_and_keeps_an_edited_copy(tmp_path):
    copy = explore._working_copy(tmp_path / "new")
    assert copy.read_bytes() == TOUR.read_bytes()
    copy.write_text("edited")
    assert explore._working_copy(tmp_path / "new").read_text() == "edited"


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


@pytest.mark.slow
def test_in_a_browser_padding_turns_acls_verdict_and_the_suggestion_runs(tmp_path):
    from playwright.sync_api import expect

    tour = json.loads(TOUR.read_text("utf-8"))
    (tmp_path / TOUR.name).write_text(json.dumps(tour | {"cells": tour["cells"][-1:]}))
    expect.set_options(timeout=PATIENCE * 1000)
    with served(tmp_path) as server, notebook_page(server) as page:
        assert server["hostname"] == "127.0.0.1"
        without_token = http.client.HTTPConnection("127.0.0.1", server["port"])
        without_token.request("GET", "/api/contents")
        assert without_token.getresponse().status == 403
        without_token.close()

        page.locator(".jp-Cell .cm-content").first.click()
        page.keyboard.press("Control+Enter")
        ours, acl = page.locator(".acl-verdict-ours"), page.locator(".acl-verdict-acl")
        padding = page.locator(".acl-dst-padding")
        expect(acl).to_contain_text("accepted")

        padding.locator("input").press_sequentially("(0, 0), (0")
        expect(padding.get_by_role("alert")).to_contain_text("(before, after) for each axis")
        padding.locator("input").press_sequentially(", 2)")
        expect(acl).to_contain_text(re.compile("refused.*acl.scatter.padding"))
        expect(ours).to_contain_text("accepted")
        expect(padding.get_by_role("alert")).to_be_hidden()

        acl.get_by_role("button", name="Apply").first.click()
        expect(acl).to_contain_text("accepted")
        expect(padding.locator("input")).to_have_value("")

        explorer = page.locator(".acl-explorer")
        explorer.get_by_role("tab", name="Run").click()
        explorer.locator(".acl-run").click()
        expect(explorer).to_contain_text(re.compile(r"chosenmatches[\d,]+ µs"))
        expect(explorer).to_contain_text("OpenCL source of general")
        expect(explorer).not_to_contain_text("fails")
