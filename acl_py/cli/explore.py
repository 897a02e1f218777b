"""Open the tour and the live explorer in JupyterLab, on this machine only.

The notebook is copied into a folder first, and a copy that is already there is kept as it is.
"""

import argparse
import importlib.util
import os
import subprocess
import sys
from pathlib import Path

from acl_py.cli._output import complain

_NEEDED = ("jupyterlab", "ipywidgets", "hypothesis")
# Jupyter's token stays on. The rest keeps JupyterLab from fetching news, updates and extensions.
_LOCAL = (
    "--ServerApp.ip=127.0.0.1",
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--dir", type=Path, help="where to keep the notebook (default: acl_py's data folder)"
    )
    parser.add_argument("--port", type=int, help="default: the first free one from 8888")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")


def run(arguments: argparse.Namespace) -> int:
    if missing := [name for name in _NEEDED if importlib.util.find_spec(name) is None]:
        return complain(
            f"explore needs {', '.join(missing)}: install acl_py with its 'explorer' "
            'extra, as in pip install ".[explorer]"'
        )
    try:
        notebook = _working_copy(arguments.dir)
    except OSError as error:
        return complain(f"cannot copy the notebook: {error}; try another --dir")
    print(f"Opening {notebook}. Press Ctrl-C to stop.", flush=True)
    command = [sys.executable, "-m", "jupyterlab", str(notebook), *_LOCAL]
    command.append(f"--ServerApp.root_dir={notebook.parent}")
    if arguments.port is not None:
        command.append(f"--ServerApp.port={arguments.port}")
    if arguments.no_browser:
        command.append("--no-browser")
    if hasattr(os, "geteuid") and os.geteuid() == 0:  # as in a container
        command.append("--allow-root")
    if os.name == "posix":  # Jupyter takes this process's place, and so gets its signals
        os.execv(sys.executable, command)
    return subprocess.call(command)


def _working_copy(folder: Path | None) -> Path:
    import hashlib

    import platformdirs

    package = Path(__file__).parents[1]
    source = package / "explorer" / "explorer.ipynb"
    if not source.exists():  # a checkout, not an installed wheel
        source = package.parent / "notebooks" / "explorer.ipynb"
    content = source.read_bytes()
    if folder is None:
        # A folder for each edition, so that an upgrade shows the new tour and loses no edits.
        edition = hashlib.sha256(content).hexdigest()[:8]
        folder = platformdirs.user_data_path("acl_py") / f"tour-{edition}"
    folder.mkdir(parents=True, exist_ok=True)
    if not (copy := folder.resolve() / source.name).exists():
        copy.write_bytes(content)
    return copy
