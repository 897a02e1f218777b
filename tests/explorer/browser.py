"""`acl-py explore` on a port of its own, with headless Chromium pointed at it."""

import contextlib
import json
import os
import re
import shutil
import socket
import subprocess
import sys
import threading
from concurrent.futures import Future
from pathlib import Path

ROOT = Path(__file__).parents[2]
TOUR = ROOT / "notebooks" / "explorer.ipynb"
PATIENCE = 120  # seconds, for a busy machine
_QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]


def jupyter_environment(home):
    """Variables that keep Jupyter away from the user's own settings, and on this checkout."""
    names = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    return {name: str(home / name) for name in names} | {"PYTHONPATH": str(ROOT)}


def shorten_tour(folder, prelude):
    """Leave a copy of the tour in `folder` that has only the explorer's cell."""
    tour = json.loads(TOUR.read_text("utf-8"))
    cell = tour["cells"][-1]
    cell["source"].insert(0, prelude)
    (folder / TOUR.name).write_text(json.dumps(tour | {"cells": [cell]}))


@contextlib.contextmanager
def served(folder, *arguments):
    """Yields the address that the server prints."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "acl_py", "explore", "--no-browser", *map(str, arguments)]
    command += ["--dir", str(folder), "--port", str(port)]
    environment, address = os.environ | jupyter_environment(folder / "home"), Future()

    def listen(lines):
        with (folder / "server.log").open("w", buffering=1) as log:
            for line in lines:
                log.write(line)
                if not address.done() and (found := re.search(r"http://\S+token=\w+", line)):
                    address.set_result(found[0])
        if not address.done():
            address.set_exception(AssertionError((folder / "server.log").read_text()))

    piped = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, env=environment, stdin=subprocess.DEVNULL, **piped) as server:
        listener = threading.Thread(target=listen, args=[server.stdout], daemon=True)
        listener.start()
        try:
            yield address.result(PATIENCE)
        finally:
            server.terminate()
            listener.join(PATIENCE)


@contextlib.contextmanager
def chromium():
    from playwright.sync_api import expect, sync_playwright

    names = ("chromium", "chromium-browser", "google-chrome")
    found = next(filter(None, map(shutil.which, names)), None)
    assert found, "this test needs Chromium on PATH"
    expect.set_options(timeout=PATIENCE * 1000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=found, args=_QUIET)
        yield browser
        browser.close()


@contextlib.contextmanager
def notebook_page(browser, address, **options):
    with browser.new_context(**{"viewport": {"width": 1400, "height": 1400}} | options) as context:
        page = context.new_page()
        page.set_default_timeout(PATIENCE * 1000)
        page.goto(address)
        page.get_by_text("| Idle").wait_for()
        yield page


def explorers_cell(page):
    return page.locator(".jp-CodeCell .cm-line", has_text="explore()")


def run_cell(page):
    """Run the explorer's cell, and wait for its new explorer."""
    page.evaluate("document.querySelector('.acl-explorer')?.classList.add('old')")
    explorers_cell(page).click()
    page.keyboard.press("Control+Enter")
    page.locator(".acl-explorer:not(.old) .acl-verdict-ours").wait_for()
