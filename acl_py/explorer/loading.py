"""The Load tab. It reads with `files`, as `acl-py validate` does."""

from __future__ import annotations

import io
from collections.abc import Callable
from typing import TYPE_CHECKING

import ipywidgets as widgets

from acl_py.display import markup
from acl_py.display.markup import Html, note, shorten
from acl_py.validate import Config
from acl_py.validate.io import files

if TYPE_CHECKING:
    from acl_py.testing import Case


class Loader:
    """Hands `adopt` a configuration, with its case if the fuzzer saved it."""

    def __init__(self, adopt: Callable[[Config, Case | None], None]) -> None:
        self._adopt = adopt
        hint = "Paste a configuration's JSON, or a failure that the fuzzer saved"
        self.pasted = widgets.Textarea(rows=6, placeholder=hint, layout={"width": "98%"})
        self.pasted.add_class("acl-paste").observe(lambda change: self.say(), "value")
        self.button = widgets.Button(description="Load", button_style="primary")
        self.button.add_class("acl-load").on_click(lambda _: self._load(self.pasted.value, ""))
        self._upload = widgets.FileUpload(description="Open a file", accept=".json,.jsonl")
        self._upload.observe(lambda change: self._open(), "value")
        self.message = widgets.HTML().add_class("acl-loaded")
        buttons = widgets.HBox([self.button, self._upload]).add_class("acl-row")
        self.box = widgets.VBox([self.pasted, buttons, self.message])

    def say(self, *notes: Html) -> None:
        self.message.value = markup.text(*notes)

    def _open(self) -> None:
        for file in self._upload.value:
            try:
                self._load(files.decode(io.BytesIO(file.content)), f"{file.name}, ")
            except ValueError as error:
                self.say(note(markup.RED, f"{file.name}: {error}"))
        self._upload.value = ()  # or the same file could not be opened again

    def _load(self, text: str, source: str) -> None:
        first, count, faults = None, 0, []
        for result in files.parse(text):
            if isinstance(result, files.Fault):
                faults.append(note(markup.RED, f"{source}line {result.line}: {result.message}"))
            else:
                first, count = first or result, count + 1
        self.say(*([] if first is None else self._take(first, count)), *faults)

    def _take(self, entry: files.Entry, count: int) -> list[Html]:
        config, case, notes = entry.config, None, []
        if "data" in entry.document:
            try:
                from acl_py.testing import Case

                case = Case.from_dict(entry.document)
            except (ValueError, ImportError) as error:
                notes.append(note(markup.AMBER, shorten(f"Run cannot use its data: {error}")))
            else:
                said = shorten(str(entry.document.get("note", "no note")))
                replay = f"It is the fuzzer's case ({said}). Run replays it, until you edit it."
                notes.append(note(markup.BLUE, replay))
        try:
            self._adopt(config, case)
        except ValueError as error:
            return [note(markup.RED, str(error))]
        subject = config.op + f" for {config.profile}" * (config.profile is not None)
        subject += f", the first of {count:,}" * (count > 1)
        broken = ", ".join(each.rule for each in config.validate().violations)
        verdict = f"refused by {broken}" if broken else "accepted"
        colour = markup.AMBER if broken else markup.GREEN
        return [note(colour, f"Loaded {subject}: {verdict}."), *notes]
