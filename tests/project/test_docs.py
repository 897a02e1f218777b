"""The README, the docs and the examples are true."""

import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

import acl_py as acl

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def name(path):
    return str(path.relative_to(ROOT))


def examples_in(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def test_generated_tables_are_current():
    pages = runpy.run_path(str(ROOT / "scripts/generate_docs.py"))["pages"]()
    stale = [
        name(path) for path, text in pages.items() if not path.exists() or path.read_text() != text
    ]
    assert not stale, "run python scripts/generate_docs.py"
    assert all(examples_in(path) for path in pages if path.name != "README.md")


# The guide registers an operator, so tests/plugins runs it in a process of its own.
RUNNABLE = [page for page in PAGES if examples_in(page) and page.name != "writing-a-kernel.md"]


@pytest.mark.parametrize("page", RUNNABLE, ids=name)
def test_the_examples_of_a_page_run_in_order(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples, namespace = examples_in(page), {"__name__": "__main__"}
    for example in examples:
        exec(compile(example, name(page), "exec"), namespace)


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_public_name_and_page_is_reachable():
    text = "\n".join(page.read_text() for page in PAGES)
    assert all(getattr(acl, each).__name__ == each for each in acl.__all__)
    assert [each for each in acl.__all__ if not re.search(rf"[`.]{each}\b", text)] == []
    assert [name(page) for page in PAGES[1:] if page.name not in text] == []


@pytest.mark.parametrize(
    "script",
    [
        pytest.param(path, marks=[pytest.mark.slow] * ("dask" in path.name))
        for path in sorted((ROOT / "examples").glob("*.py"))
    ],
    ids=name,
)
def test_an_example_program_passes_its_own_checks(script):
    assert "assert " in script.read_text()
    command = [sys.executable, "-m", f"examples.{script.stem}"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
