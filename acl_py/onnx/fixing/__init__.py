"""The repairs of `acl-py fix`, none of which changes a bit of a model's outputs."""

from acl_py.onnx.fixing.constants import bypass, fold
from acl_py.onnx.fixing.inlining import inline
from acl_py.onnx.fixing.narrowing import narrow
from acl_py.onnx.fixing.revision import Revision
from acl_py.onnx.fixing.rewriting import rewrite


def repair(revision: Revision) -> None:
    while revision.apply(inline):
        pass
    for each in (bypass, fold, narrow, rewrite, bypass, fold):
        revision.apply(each)
    revision.finish()
