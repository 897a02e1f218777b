"""The nodes that compute: for each, the call of our kernel that ACL's function is like."""

from typing import Any

from acl_py.kernels.activation.config import ActivationConfig
from acl_py.kernels.arithmetic.config import ArithmeticConfig
from acl_py.kernels.common.sliding import per_axis
from acl_py.kernels.copy.config import CopyConfig
from acl_py.kernels.matmul.config import MatMulConfig
from acl_py.kernels.normalization.config import NormalizationConfig
from acl_py.kernels.pooling.config import PoolingConfig
from acl_py.kernels.reduction.config import ReductionConfig
from acl_py.kernels.resize.config import ResizeConfig
from acl_py.kernels.softmax.config import SoftmaxConfig
from acl_py.kernels.unary.config import UnaryConfig
from acl_py.onnx.mapping import rules
from acl_py.onnx.mapping.call import NodeCall
from acl_py.onnx.values import plain, product
from acl_py.tensor_info import TensorInfo

_VOLUME = 5  # the rank of a batch of 3-D images


def own(call: NodeCall) -> Any:
    """For a node that is always one call of one kernel. It is returned."""
    assert call.node.own is not None
    call.ask(call.node.own)
    return call.node.own


def _same_dtype(call: NodeCall, *positions: int) -> None:
    call.holds(rules.SAME_DTYPE, dtypes=tuple(call.info(at).dtype.name for at in positions))


def clip(call: NodeCall) -> None:
    call.ask(ActivationConfig(call.info(), activation="clip"), src="input")


def logical_not(call: NodeCall) -> None:
    call.ask(UnaryConfig(call.info(), operation="invert"), src="X")


def binary(operation: Any, call: NodeCall) -> None:
    if call.holds(rules.TWO_INPUTS, count=len(call.inputs)):
        _same_dtype(call, 0, 1)
        lhs = call.info()
        call.ask(ArithmeticConfig(lhs, call.info(1).replace(dtype=lhs.dtype), operation=operation))


def cast(call: NodeCall) -> None:
    src, dst = call.info(), call.result
    source, target = ("uint8" if each.dtype == "bool" else each.dtype.name for each in (src, dst))
    is_to_bool = dst.dtype == "bool" and src.dtype != "bool"
    if is_to_bool or call.holds(rules.CAST_CHANGES, source=source, target=target):
        call.ask(CopyConfig(src, dst), src="input")


def convolution(call: NodeCall) -> None:
    config = own(call)
    if config.src.rank == _VOLUME:
        call.node.function = "CLConv3D"
    elif 1 < config.groups == config.src.shape[1]:
        call.node.function = "CLDepthwiseConvolutionLayer"


def deconvolution(call: NodeCall) -> None:
    """Where the windows tile the result ACL multiplies matrices, and otherwise it flips W once."""
    config, weight = own(call), call.input(1)
    assert weight is not None
    if config.weight.shape[2:] != per_axis(config.stride, config.src.rank - 2):
        call.require_constant("W", weight)


def pool(call: NodeCall) -> None:
    if own(call).src.rank == _VOLUME:
        call.node.function = "CLPooling3dLayer"


def global_pool(mode: Any, call: NodeCall) -> None:
    src = call.info()
    if src.rank == _VOLUME:
        call.node.function = "CLPooling3dLayer"
    window = tuple(size or 1 for size in src.shape[2:])
    call.ask(PoolingConfig(src, mode=mode, kernel_size=window), "pooling.rank", src="X")


def gemm(call: NodeCall) -> None:
    given, lhs, rhs = call.node.attributes, call.info(), call.info(1)
    bias = call.info(2) if call.input(2) and given["beta"] else None
    if not call.holds(rules.GEMM_TRANSPOSES, transA=given["transA"]):
        lhs = TensorInfo(lhs.shape[:-2] + lhs.shape[:-3:-1], lhs.dtype)
    if given["transB"]:
        call.node.function, rhs = "CLFullyConnectedLayer", TensorInfo(rhs.shape[::-1], rhs.dtype)
        call.holds(rules.NO_FACTORS, alpha=given["alpha"], beta=given["beta"] if bias else 1.0)
        if bias:
            call.holds(rules.ONE_ROW, shape=bias.shape)
    call.ask(MatMulConfig(lhs, rhs, bias), lhs="A", bias="C")


def softmax(call: NodeCall) -> None:
    src, axis, data = call.info(), call.node.attributes["axis"], call.input(0)
    assert data is not None
    if call.node.version < 13:  # a row was all the axes from `axis` on
        src, axis = TensorInfo(plain((*data.dims[:axis], product(data.dims[axis:]))), src.dtype), -1
    call.ask(SoftmaxConfig(src, axis=axis, log=call.node.node.op == "LogSoftmax"), src="input")


def reduction(operation: Any, call: NodeCall) -> None:
    axes, given = call.numbers(1, "axes"), call.node.attributes
    if axes is None and call.input(1):  # they are not constant, and are refused for that
        axes = [-1] if call.info().rank else []
    listed = tuple(axes or ()) or (() if given.get("noop_with_empty_axes") else None)
    how = {"operation": operation, "axes": listed, "keepdims": bool(given["keepdims"])}
    call.ask(ReductionConfig(call.info(), **how), "reduction.dtype", src="data")


def resize(call: NodeCall) -> None:
    src, config = call.info(), call.node.own
    if config is None:  # nothing changes, or the sizes are not known
        config = ResizeConfig(src, sizes=())
    operand = config.operands["src"].replace(dtype=src.dtype)
    call.ask(config.replace(src=operand, dst=None), "resize.dtype")


def batch_norm(call: NodeCall) -> None:
    _same_dtype(call, *range(len(call.inputs)))
    own(call)


def _unless_uniform(call: NodeCall, at: int, wanted: float | None) -> TensorInfo | None:
    """A scale or a bias, unless it is one number, which is that wanted."""
    if (value := call.input(at)) is None:
        return None
    if value.constant and value.info.size:
        array = value.array()
        if (array == (array.flat[0] if wanted is None else wanted)).all():
            return None
    return call.info(at)


def instance_norm(call: NodeCall) -> None:
    assert call.node.own is not None
    factors = {"weight": _unless_uniform(call, 1, None), "bias": _unless_uniform(call, 2, None)}
    call.ask(call.node.own.replace(**factors))


def layer_norm(call: NodeCall) -> None:
    assert call.node.own is not None
    call.holds(rules.ONE_OUTPUT, count=len(call.outputs))
    factors = {"weight": _unless_uniform(call, 1, 1), "bias": _unless_uniform(call, 2, 0)}
    call.ask(call.node.own.replace(**factors))


def lp_norm(call: NodeCall) -> None:
    given = call.node.attributes
    how: dict[str, Any] = {"operation": f"l{given['p']}", "axes": (given["axis"],)}
    call.ask(NormalizationConfig(call.info(), **how), src="input")


def quantize(call: NodeCall) -> None:
    assert call.node.own is not None
    src, scales = call.info(), call.node.own.operands["scales"]
    changes = (
        {"src": src, "scales": scales.replace(dtype=src.dtype)} if src.dtype.kind == "f" else {}
    )
    call.ask(call.node.own.replace(**changes))
    if not changes:
        _same_dtype(call, 0, 1)


def dequantize(call: NodeCall) -> None:
    config = own(call)
    if (zeros := call.numbers(2)) and (config.src.dtype == "int16" or len(zeros) > 1):
        call.holds(rules.SYMMETRIC, zero_points=tuple(sorted(set(zeros))))
