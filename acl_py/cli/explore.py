"""Open the explorer in JupyterLab, on this machine only: the tour, or a picture of a model.

The notebook is written to a folder first, and a copy that is already there is kept as it is.
"""

import argparse
import importlib.util
import json
import os
import subprocess
import sys
from pathlib import Path

from acl_py.cli._input import add_shapes, shapes_of
from acl_py.cli._output import complain
from acl_py.validate.io.files import MAX_BYTES
from acl_py.validate.profiles import PROFILES

_NEEDED = ("jupyterlab", "ipywidgets", "hypothesis")
# Jupyter's token stays on. The rest keeps JupyterLab from fetching news, updates and extensions.
_LOCAL = (
    "--ServerApp.ip=127.0.0.1",
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
)
# Tornado drops the connection at a larger message, by default at 10 MiB, and Load would be silent.
_UPLOADS = f"--ServerApp.tornado_settings={ {'websocket_max_message_size': 4 * MAX_BYTES} }"
_PACKAGE = Path(__file__).parents[1]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", nargs="?", metavar="MODEL.onnx", help="default: the tour")
    parser.add_argument(
        "--profile", type=str.lower, choices=PROFILES, help="draw this library's verdicts on it"
    )
    add_shapes(parser)
    parser.add_argument(
        "--dir", type=Path, help="where to keep the notebook (default: acl_py's data folder)"
    )
    parser.add_argument("--port", type=int, help="default: the first free one from 8888")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")


def run(arguments: argparse.Namespace) -> int:
    needed = _NEEDED + ("anywidget",) * (arguments.model is not None)
    if missing := [name for name in needed if importlib.util.find_spec(name) is None]:
        return complain(
            f"explore needs {', '.join(missing)}: install acl_py with its 'explorer' "
            'extra, as in pip install ".[explorer]"'
        )
    try:
        name, content = _notebook(arguments)
    except (ImportError, ValueError) as error:
        return complain(str(error))
    try:
        notebook = _working_copy(arguments.dir, name, content)
    except OSError as error:
        return complain(f"cannot copy the notebook: {error}; try another --dir")
    _trust(content)
    print(f"Opening {notebook}. Press Ctrl-C to stop.", flush=True)
    command = [sys.executable, "-m", "jupyterlab", *_LOCAL, _UPLOADS]
    command.append(f"--ServerApp.root_dir={notebook.parent}")
    command.append(f"--LabApp.default_url=/lab/tree/{notebook.name}")
    # There are a kernel that loads acl_py.explorer as an extension, and a setting against news.
    for name in ("JUPYTER_PATH", "JUPYTER_CONFIG_PATH"):
        paths = (str(_PACKAGE / "explorer" / "jupyter"), os.environ.get(name))
        os.environ[name] = os.pathsep.join(filter(None, paths))
    if arguments.port is not None:
        command.append(f"--ServerApp.port={arguments.port}")
    if arguments.no_browser:
        command.append("--no-browser")
    if hasattr(os, "geteuid") and os.geteuid() == 0:  # as in a container
        command.append("--allow-root")
    if os.name == "posix":  # Jupyter takes this process's place, and so gets its signals
        os.execv(sys.executable, command)
    return subprocess.call(command)


def _notebook(arguments: argparse.Namespace) -> tuple[str, bytes]:
    """Its name and its content. Raises ValueError for a model that the explorer could not open."""
    if arguments.model is None:
        if arguments.profile or arguments.shape:
            raise ValueError("--profile and --shape need a model")
        installed = _PACKAGE / "explorer" / "explorer.ipynb"
        tour = installed if installed.exists() else _PACKAGE.parent / "notebooks" / installed.name
        return tour.name, tour.read_bytes()
    from acl_py.explorer.model.notebook import notebook
    from acl_py.onnx import ModelError, check

    path, shapes = Path(arguments.model).absolute(), shapes_of(arguments)
    try:
        check(path, shapes=shapes)
    except ModelError as error:
        raise ValueError(f"cannot open {arguments.model!r}: {error}") from None
    content = json.dumps(notebook(path, arguments.profile, shapes), indent=1).encode()
    return f"model-{_edition(content)}.ipynb", content


def _trust(content: bytes) -> None:
    """As `jupyter trust` does, for our own text only: an untrusted notebook shows no widget."""
    import nbformat.sign

    notebook = nbformat.reads(content, 4)  # type: ignore[no-untyped-call]
    nbformat.sign.NotebookNotary().sign(notebook)  # type: ignore[no-untyped-call]


def _working_copy(folder: Path | None, name: str, content: bytes) -> Path:
    import platformdirs

    if folder is None:
        # A folder for each edition, so that an upgrade shows the new tour and loses no edits.
        folder = platformdirs.user_data_path("acl_py") / f"tour-{_edition(content)}"
    folder.mkdir(parents=True, exist_ok=True)
    if not (copy := folder.resolve() / name).exists():
        copy.write_bytes(content)
    return copy


def _edition(content: bytes) -> str:
    import hashlib

    return hashlib.sha256(content).hexdigest()[:8]
