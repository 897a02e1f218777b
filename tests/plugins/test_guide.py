"""The guide for kernel authors, and its example package."""

import ast
import importlib
import re
from pathlib import Path

import pytest

from tests.plugins.support import EXAMPLE, with_plugins
from tests.processes import ROOT

GUIDE = Path(ROOT, "docs/writing-a-kernel.md").read_text()
HEADERS = Path(ROOT, "acl_py/kernels/include")

# What the documented headers define for their own use. math.cl's parts have many more.
INTERNAL = {
    "MAX_INNER_AXES",
    "QUIET_NAN_OF",
    "CLANG_BUILTINS",
    "MAX_TASKS",
    "Affinity",
    "claim_task",
}


@pytest.mark.slow
def test_the_guide_runs(tmp_path):
    blocks = re.findall(r"```python\n(.*?)```", GUIDE, re.DOTALL)
    assert (
        int(with_plugins(tmp_path, {}, "\n".join([*blocks, "print(report.outcomes['ran'])"]))) > 50
    )


@pytest.mark.parametrize("path", sorted(Path(EXAMPLE).glob("rowquant/*.py")), ids=lambda p: p.name)
def test_the_example_imports_only_public_names(path):
    nodes = ast.walk(ast.parse(path.read_text()))
    imports = [n for n in nodes if isinstance(n, ast.ImportFrom) and "acl_py" in n.module]
    assert imports
    for node in imports:
        assert node.module in ("acl_py", "acl_py.kernels", "acl_py.plugins", "acl_py.validate")
        assert {each.name for each in node.names} <= {*importlib.import_module(node.module).__all__}


def defined_in(path):
    """The macros, types and functions of a header, with their parameters' names."""
    text = path.read_text()
    found = re.findall(r"^#define (\w+(?:\(.*?\))?)", text, re.M)
    found += re.findall(r"^(?:typedef.*|\}) (\w+);", text, re.M)
    for name, parameters in re.findall(r"^INLINE \w+ (\w+)\((.*?)\)", text, re.M):
        names = re.findall(r"(\w+)(?:,|$)", parameters)
        found.append(f"{name}({', '.join(names)})")
    return set(found)


def test_the_reference_has_each_name_of_its_headers():
    documented, header = {}, None
    for row in re.findall(r"^\| (?:`(\S+)` )?\| (`.*?) \|", GUIDE.split("## OpenCL")[1], re.M):
        header = row[0] or header
        documented.setdefault(header, set()).update(re.findall("`(.*?)`", row[1]))
    defined = {
        header: {
            each for each in defined_in(HEADERS / header) if each.split("(")[0] not in INTERNAL
        }
        for header in documented
    }
    for part in re.findall(r'#include "(math/.*)"', (HEADERS / "math.cl").read_text()):
        defined["math.cl"] |= {n for n in defined_in(HEADERS / part) if n.startswith("exact_")}
    assert documented == defined
