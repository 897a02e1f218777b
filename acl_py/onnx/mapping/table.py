"""Which of ACL's OpenCL functions a porter would call for each of ONNX's operators."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from acl_py.onnx.mapping import layers, moves, quantized
from acl_py.onnx.mapping.call import NodeCall


class Mapped(NamedTuple):
    """One operator's row.

    Attributes:
        functions: The first, unless `judge` chooses another.
        judge: Applies the function's rules.
        constant: The inputs that ACL takes when the function is configured, by ONNX's names.
    """

    functions: tuple[str, ...]
    judge: Callable[[NodeCall], object]
    constant: tuple[str, ...]


def _to(
    functions: str, judge: Callable[[NodeCall], object] = layers.own, constant: str = ""
) -> Mapped:
    return Mapped(tuple(functions.split()), judge, tuple(constant.split()))


def _each(ops: str, mapped: Mapped) -> dict[str, Mapped]:
    return dict.fromkeys(ops.split(), mapped)


_CONVOLUTIONS = "CLConvolutionLayer CLDepthwiseConvolutionLayer CLConv3D"
_POOLS = "CLPoolingLayer CLPooling3dLayer"
_REDUCTIONS = {"Sum": "sum", "SumSquare": "sum", "Prod": "product", "Min": "min", "Max": "max"}
_RESULT = "y_scale y_zero_point"

_MOVES = {
    **_each("Identity Dropout", _to("CLCopy", moves.copy, "ratio training_mode")),
    **_each("Flatten Squeeze Unsqueeze", _to("CLReshapeLayer", moves.copy, "axes")),
    "Reshape": _to("CLReshapeLayer CLChannelShuffleLayer", moves.reshape, "shape"),
    "Transpose": _to("CLPermute", moves.transpose),
    "Slice": _to("CLSlice CLStridedSlice", moves.slice_, "starts ends axes steps"),
    "Split": _to("CLSplit", moves.split, "split"),
    "Tile": _to("CLTile", moves.tile, "repeats"),
    "Expand": _to("CLTile", moves.tile, "shape"),
    "DepthToSpace": _to("CLDepthToSpaceLayer", moves.blocks),
    "SpaceToDepth": _to("CLSpaceToDepthLayer", moves.blocks),
    "Gather": _to("CLGather", moves.gather),
}
MOVERS = frozenset(_MOVES)  # these move the elements of their first input, whatever its dtype

FUNCTIONS = {
    "Conv": _to(_CONVOLUTIONS, layers.convolution, "W"),
    "ConvTranspose": _to("CLDeconvolutionLayer", layers.deconvolution),
    "MatMul": _to("CLMatMul"),
    "Gemm": _to("CLGEMM CLFullyConnectedLayer", layers.gemm),
    **_each("MaxPool AveragePool", _to(_POOLS, layers.pool)),
    "GlobalMaxPool": _to(_POOLS, partial(layers.global_pool, "max")),
    "GlobalAveragePool": _to(_POOLS, partial(layers.global_pool, "average")),
    **_each("Resize Upsample", _to("CLScale", layers.resize, "roi scales sizes")),
    "Softmax": _to("CLSoftmaxLayer", layers.softmax),
    "LogSoftmax": _to("CLLogSoftmaxLayer", layers.softmax),
    "ReduceMean": _to("CLReduceMean", partial(layers.reduction, "mean"), "axes"),
    **{
        f"Reduce{name}": _to("CLReductionOperation", partial(layers.reduction, operation), "axes")
        for name, operation in _REDUCTIONS.items()
    },
    **_each("ArgMax ArgMin", _to("CLArgMinMaxLayer")),
    "BatchNormalization": _to("CLBatchNormalizationLayer", layers.batch_norm),
    "InstanceNormalization": _to("CLInstanceNormalizationLayer", layers.instance_norm),
    "LayerNormalization": _to("CLMeanStdDevNormalizationLayer", layers.layer_norm),
    "LpNormalization": _to("CLL2NormalizeLayer", layers.lp_norm),
    "LRN": _to("CLNormalizationLayer"),
    **_each(
        "Relu LeakyRelu Elu Gelu Sigmoid Softplus HardSwish Tanh Sqrt", _to("CLActivationLayer")
    ),
    "Clip": _to("CLActivationLayer", layers.clip, "min max"),
    **{op: _to(f"CL{op}Layer") for op in ("Abs", "Neg", "Exp", "Log", "Sin", "Round")},
    "Floor": _to("CLFloor"),
    "Add": _to("CLArithmeticAddition"),
    "Sum": _to("CLArithmeticAddition", partial(layers.binary, "add")),
    "Sub": _to("CLArithmeticSubtraction"),
    "Mul": _to("CLPixelWiseMultiplication"),
    "Div": _to("CLArithmeticDivision"),
    "Pow": _to("CLElementwisePower", partial(layers.binary, "power")),
    "Min": _to("CLElementwiseMin", partial(layers.binary, "minimum")),
    "Max": _to("CLElementwiseMax", partial(layers.binary, "maximum")),
    "PRelu": _to("CLPReluLayer", partial(layers.binary, "prelu")),
    **_each("Equal Greater GreaterOrEqual Less LessOrEqual", _to("CLComparison")),
    **{op: _to(f"CLLogical{op}") for op in ("And", "Or")},
    "Not": _to("CLLogicalNot", layers.logical_not),
    **{f"Bitwise{op}": _to(f"CLBitwise{op}") for op in ("And", "Or", "Xor", "Not")},
    "Where": _to("CLSelect"),
    **_each("Cast CastLike", _to("CLCast", layers.cast)),
    **_MOVES,
    "Concat": _to("CLConcatenateLayer", moves.concat),
    "Pad": _to("CLPadLayer", moves.pad, "pads constant_value axes"),
    "ScatterND": _to("CLScatter", moves.scatter),
    "ConstantOfShape": _to("CLFill", moves.copy, "input"),
    **_each("Constant Shape Size", _to("", moves.copy)),  # these are folded
    "Range": _to("CLRange", moves.copy, "start limit delta"),
    "QuantizeLinear": _to("CLQuantizationLayer", layers.quantize, _RESULT),
    "DequantizeLinear": _to("CLDequantizationLayer", layers.dequantize, "x_scale x_zero_point"),
    "QLinearConv": _to(
        _CONVOLUTIONS,
        quantized.linear_conv,
        f"x_scale x_zero_point w w_scale w_zero_point {_RESULT}",
    ),
    "QLinearMatMul": _to(
        "CLMatMul", constant=f"a_scale a_zero_point b_scale b_zero_point {_RESULT}"
    ),
    "MatMulInteger": _to(
        "CLGEMMLowpMatrixMultiplyCore", quantized.matmul_integer, "a_zero_point b_zero_point"
    ),
}

# We lack these operators, so their nodes are not checked.
UNMODELLED = {
    "LSTM": "CLLSTMLayer",
    "RNN": "CLRNNLayer",
    "MaxUnpool": "CLMaxUnpoolingLayer",
    "MaxRoiPool": "CLROIPoolingLayer",
    "RoiAlign": "CLROIAlignLayer",
}

# What to do where ACL has no function, if there is better than to run the node on the CPU.
INSTEAD = {
    "Ceil": "use Neg, Floor and Neg",
    "ConvInteger": "quantise statically, to a QLinearConv",
    "Cos": "add pi / 2, and use Sin",
    "CumSum": "multiply by a triangle of ones",
    "DynamicQuantizeLinear": "quantise statically, with scales from a calibration",
    "Einsum": "use Transpose and MatMul",
    "Erf": "if it is part of a GELU, export at operator set 20, which has Gelu",
    "GatherElements": "flatten the data, and use Gather",
    "GatherND": "flatten the indexed axes, and use Gather",
    "GroupNormalization": "reshape each group to a channel, and use InstanceNormalization",
    "HardSigmoid": "use Mul, Add and Clip",
    "If": "make the condition constant, or choose the branch on the CPU",
    "IsNaN": "use Equal of the input with itself, and Not",
    "Mean": "use Add and Div",
    "Reciprocal": "use Div",
    "ReduceL1": "use Abs and ReduceSum",
    "ReduceL2": "use ReduceSumSquare and Sqrt",
    "RMSNormalization": "use Mul, ReduceMean, Add, Sqrt and Div",
    "ScatterElements": "use ScatterND",
    "Trilu": "multiply by a constant mask",
    "Xor": "use Equal and Not",
    **dict.fromkeys(
        ("RandomNormal", "RandomNormalLike", "RandomUniform", "RandomUniformLike"),
        "draw the numbers on the CPU, and make them an input",
    ),
}
