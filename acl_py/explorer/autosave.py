"""The file beside a notebook that holds an explorer's edits.

They cannot be in the notebook: a kernel can change a cell's output only until the page is reloaded.
"""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import attrs
from IPython.core.getipython import get_ipython

from acl_py._atomic import replacing
from acl_py.explorer.draft import Draft, Sheet

# In a cell's output, beside the widget's id: what it takes to make that explorer again.
MIME = "application/vnd.acl-py.explorer+json"
WIDGET = "application/vnd.jupyter.widget-view+json"
_FOLDER = ".acl_py"


def running_cell() -> str | None:
    """The id of the cell that is running, if a front end has told the kernel."""
    kernel = getattr(get_ipython(), "kernel", None)
    return kernel and kernel.get_parent().get("metadata", {}).get("cellId")


def saved_outputs() -> Iterator[tuple[str, Any]]:
    """The widget's id, and what `MIME` holds, for each explorer in this kernel's notebook."""
    if (notebook := _notebook()) is None or notebook.suffix != ".ipynb" or not notebook.exists():
        return
    for cell in json.loads(notebook.read_bytes())["cells"]:
        for output in cell.get("outputs", ()):
            if MIME in (data := output.get("data", {})):
                yield data[WIDGET]["model_id"], data[MIME]


def place(cell: str | None, start: object) -> Path | None:
    """By the cell's id, which outlasts a renaming of the notebook, and by what it opens on."""
    if cell is None or (notebook := _notebook()) is None:
        return None
    name = hashlib.sha256(json.dumps([cell, start], sort_keys=True).encode()).hexdigest()[:16]
    return notebook.parent / _FOLDER / f"explorer-{name}.json"


def write(path: Path, op: str, sheets: Mapping[str, Sheet]) -> None:
    document = {"op": op, "sheets": {name: attrs.asdict(each) for name, each in sheets.items()}}
    path.parent.mkdir(exist_ok=True)
    with replacing(path) as draft:
        draft.write_text(json.dumps(document), "utf-8")


def read(path: Path) -> tuple[str, dict[str, Sheet]]:
    """The operator in view, and each one's sheet. Raises OSError or ValueError."""
    try:
        document = json.loads(path.read_bytes())
        sheets = {
            op: Sheet(Draft(**s["draft"]), Draft(**s["complete"]), s["profile"], tuple(s["axes"]))
            for op, s in document["sheets"].items()
        }
        for sheet in sheets.values():
            fields = [*sheet.draft.fields.values(), *sheet.complete.fields.values()]
            if not all(isinstance(each, str) for each in (*fields, *sheet.axes)):
                raise TypeError("a field is not text")
        return sheets[document["op"]].draft.op, sheets
    except (KeyError, TypeError, AttributeError) as error:
        raise ValueError(f"it is not a file of the explorer's: {error!r}") from None


def _notebook() -> Path | None:
    """Jupyter Server tells a kernel its notebook's path."""
    return Path(name) if (name := os.environ.get("JPY_SESSION_NAME")) else None
