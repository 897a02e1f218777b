"""`acl-py explore` on a port of its own, with headless Chromium pointed at it."""

import contextlib
import json
import os
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).parents[1]
PATIENCE = 120  # seconds, for a busy machine
_QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]


def jupyter_environment(home):
    """Variables that keep Jupyter away from the user's own settings, and on this checkout."""
    names = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    return {name: str(home / name) for name in names} | {"PYTHONPATH": str(ROOT)}


@contextlib.contextmanager
def served(folder):
    """Yields what the server says of itself: its `url`, `hostname` and `token`."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    environment, log = jupyter_environment(folder / "home"), folder / "server.log"
    command = [sys.executable, "-m", "acl_py", "explore", "--no-browser"]
    command += ["--dir", str(folder), "--port", str(port)]
    with log.open("w") as output:
        server = subprocess.Popen(
            command, env=os.environ | environment, stdout=output, stderr=output
        )
    try:
        deadline = time.monotonic() + PATIENCE
        while "is running at" not in log.read_text():
            assert server.poll() is None, log.read_text()
            assert time.monotonic() < deadline, log.read_text()
            time.sleep(0.2)
        (about,) = Path(environment["JUPYTER_RUNTIME_DIR"]).glob("jpserver-*.json")
        yield json.loads(about.read_text())
    finally:
        server.terminate()
        server.wait(PATIENCE)


@contextlib.contextmanager
def notebook_page(server, **options):
    from playwright.sync_api import sync_playwright

    names = ("chromium", "chromium-browser", "google-chrome")
    found = next(filter(None, map(shutil.which, names)), None)
    assert found, "this test needs Chromium on PATH"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=found, args=_QUIET)
        page = browser.new_page(**{"viewport": {"width": 1400, "height": 1200}} | options)
        page.set_default_timeout(PATIENCE * 1000)
        page.goto(f"{server['url']}lab/tree/explorer.ipynb?token={server['token']}")
        page.get_by_text("| Idle").wait_for()
        yield page
        browser.close()
