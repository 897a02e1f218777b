"""Resize against PyTorch's interpolate and ONNX's node tests."""

import itertools

import numpy as np
import onnx
import pytest
import torch
from onnx.backend.test.case.node import collect_testcases

import acl_py as acl


@pytest.mark.parametrize(
    ("mode", "axes"),
    [
        ("nearest", 2),
        ("nearest-exact", 2),
        ("linear", 1),
        ("bilinear", 2),
        ("trilinear", 3),
        ("bicubic", 2),
    ],
)
def test_pytorchs_arguments_give_its_result(mode, axes):
    torch.manual_seed(0)
    src = torch.randn(2, 3, *(13, 8, 11)[:axes], dtype=torch.float64)
    targets = [{"size": size} for size in (1, 5, 16, (7, 19, 4)[:axes])]
    targets += [{"scale_factor": scale} for scale in (2, 0.5, 1.75, (0.375, 2.5, 3)[:axes])]
    options = [{}] + [{"align_corners": True}] * ("nearest" not in mode)
    options += [{"antialias": True}] * mode.startswith("bi")
    for target, option in itertools.product(targets, options):
        expected = torch.nn.functional.interpolate(src, mode=mode, **target, **option)
        for dtype, error in ((torch.float64, 1e-13), (torch.float32, 2e-6), (torch.float16, 4e-3)):
            result = acl.resize(src.to(dtype), mode=mode, **target, **option)
            torch.testing.assert_close(result.double(), expected, rtol=0, atol=error)


@pytest.mark.filterwarnings("ignore::RuntimeWarning:onnx")  # from making other operators' cases
def test_onnxs_node_tests():
    cases = [c for c in collect_testcases("Resize") if c.model.graph.node[0].op_type == "Resize"]
    assert len(cases) > 30
    for case in cases:
        (node,), ((inputs, (expected,)),) = case.model.graph.node, case.data_sets
        names = [
            name
            for name, given in zip(("src", "roi", "scales", "sizes"), node.input, strict=False)
            if given
        ]
        attributes = dict(zip(names, inputs, strict=True))
        for each in node.attribute:
            value = onnx.helper.get_attribute_value(each)
            plain = {bytes: bytes.decode, int: bool}.get(type(value), lambda value: value)
            attributes[each.name] = plain(value)
        src = acl.Tensor.from_numpy(attributes.pop("src"))
        kernel = acl.ResizeKernel.configure(src.info, **attributes)
        kernel.run_op(src, dst := acl.Tensor.empty(kernel.config.dst))
        np.testing.assert_allclose(dst.numpy(), expected, rtol=1e-6, err_msg=case.name)
