"""The layers are about as accurate as PyTorch's, and the measure can tell."""

import numpy as np
import pytest

import acl_py as acl
from benchmarks import accuracy


def test_the_table_goes_between_the_markers(tmp_path):
    (page := tmp_path / "page.md").write_text("a\n<!-- accuracy:start -->b<!-- accuracy:end -->")
    accuracy.main(["--only", "sum", "softmax", "layer_norm", "--into", str(page)])
    assert page.read_text().count("| `softmax(") == 2


def test_a_sum_from_left_to_right_is_reported(monkeypatch):
    monkeypatch.setattr(acl, "sum", lambda src, axis, device: np.cumsum(src, axis).take(-1, axis))
    with pytest.raises(SystemExit, match=r"over 4 times.*sum\(256x16384"):
        accuracy.main(["--only", "sum"])
