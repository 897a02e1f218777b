"""Imports run one way, class names are distinct, and operators are found without a list."""

import ast
import collections
import graphlib
import shutil
import subprocess
import sys
from pathlib import Path

import grimp
import pytest

ROOT = Path(__file__).parents[2]

PACKAGE = '''
from pathlib import Path

import attrs
import numpy as np

from acl_py.kernels import Cases, Kernel, element, entry_points
from acl_py.kernels.common.elementwise import Elementwise
from acl_py.kernels.common.references import require
from acl_py.tensor_info import TensorInfo
from acl_py.validate import Config, Operand, Output, Rule, inferred

src, dst = Operand("src"), Operand("dst")


@attrs.frozen
class SwapConfig(Config):
    op = "swap"
    rules = (
        Rule("swap.dtype", (src.dtype == "uint16") & (dst.dtype == "uint16")),
        Rule("swap.dst-shape", dst.shape == src.shape),
    )
    inferred_dst = inferred(src.shape, src.dtype)
    src: TensorInfo
    dst: Output = None


class SwapKernel(Kernel[SwapConfig]):
    """Swaps each element's bytes."""

    validate, configure = entry_points(SwapConfig)
    variants = Elementwise(Path(__file__).with_name("swap.cl"), lambda job: {}, ["src"]).variants()
    cases = Cases(
        example=SwapConfig(TensorInfo((3,), "uint16")),
        build=lambda draw: SwapConfig(TensorInfo(draw.shape(), "uint16")),
    )

    @staticmethod
    def reference(src):
        require(src.dtype == "uint16", "src must be uint16")
        return np.array(src).byteswap()
'''
ADDITIONS = {
    "kernels/swap/__init__.py": PACKAGE,
    "kernels/swap/swap.cl": """#include "addressing.cl"
INLINE ulong apply(ulong a, ulong b, ulong c) { return a << 8 | a >> 8; }
#include "elementwise/loops.cl"
""",
    "functions/elementwise.py": """
from acl_py.kernels.swap import SwapKernel

@function
def swap(src, *, out=None, device=None):
    call = Call(device, out)
    return call.finish(SwapKernel, call.read(src))
""",
    "__init__.pyi": """from acl_py.functions.elementwise import swap as swap
from acl_py.kernels.swap import SwapKernel as SwapKernel
""",
}


def test_no_file_imports_itself_through_others():
    graph = grimp.build_graph("acl_py", exclude_type_checking_imports=True, cache_dir=None)
    imports = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
    assert imports["acl_py.kernels.core.kernel"]
    graphlib.TopologicalSorter(imports).prepare()


def test_no_two_classes_share_a_name():
    files = collections.defaultdict(list)
    for path in (ROOT / "acl_py").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ClassDef) and not node.name.startswith("_"):
                files[node.name].append(path.relative_to(ROOT).as_posix())
    assert files["TensorInfo"] == ["acl_py/tensor_info.py"]
    assert {name: found for name, found in files.items() if len(found) > 1} == {}


@pytest.mark.long
def test_a_new_operator_takes_a_package_a_function_and_its_export(tmp_path):
    for folder in ("acl_py", "docs", "scripts"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    for name, text in ADDITIONS.items():
        (path := tmp_path / "acl_py" / name).parent.mkdir(exist_ok=True)
        with path.open("a") as file:
            file.write(text)

    def python(*arguments):
        options = {"cwd": tmp_path, "stdout": subprocess.PIPE, "text": True, "check": True}
        return subprocess.run([sys.executable, *arguments], **options).stdout

    assert "swap.dtype" in python("-m", "acl_py", "rules", "swap")
    code = """
import numpy as np, acl_py as acl
from acl_py.testing import check_kernel
check_kernel(acl.SwapKernel, examples=20, near_misses=100)
print(acl.swap(np.uint16([1])), "swap" in acl.functions.__all__)
"""
    assert python("-c", code) == "[256] True\n"
    python("-m", "scripts.generate_docs")
    for page in ("functions.md", "operators/README.md", "operators/swap.md"):
        assert "swap" in (tmp_path / "docs" / page).read_text()
