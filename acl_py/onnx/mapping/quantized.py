"""What ACL 52.3's functions need of quantised tensors."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from acl_py.kernels.convolution.config import QuantizedConvolutionConfig
from acl_py.kernels.matmul.config import QuantizedMatMulConfig
from acl_py.onnx.mapping import layers, rules
from acl_py.onnx.mapping.call import NodeCall
from acl_py.tensor_info import TensorInfo
from acl_py.validate import Config, Rule

_BYTES = ("int8", "uint8")
_SIGNED = (*_BYTES, "int16")
INTEGERS = (*_SIGNED, "uint16")
# The scale and zero point that these give their results, by dtype.
_UNIT = {"uint8": (2**-8, 0), "int8": (2**-8, -128), "int16": (2**-15, 0)}
_FIXED = {
    "Softmax": _UNIT,
    "Sigmoid": _UNIT,
    "LogSoftmax": {"uint8": (2**-4, 255), "int8": (2**-4, 127)},
    "Tanh": {"uint8": (2**-7, 128), "int8": (2**-7, 0), "int16": (2**-15, 0)},
}


class Quantized(NamedTuple):
    """How a tensor's integers stand for floats.

    Attributes:
        scales: The distinct values, or none if they are in another file. So too `zeros`.
        axis: That along which they vary, if they do.
    """

    dtype: str
    scales: tuple[float, ...]
    zeros: tuple[int, ...]
    axis: int | None = None

    @property
    def range(self) -> tuple[float, int] | None:
        return (self.scales[0], self.zeros[0]) if self.scales and self.zeros else None


_Judge = Callable[[NodeCall, Sequence[Quantized], Quantized], None]


class QuantizedForm(NamedTuple):
    """The quantised form of an operator's function.

    Attributes:
        inputs: How many of the first are quantised. None stands for all.
        has_weights: Whether the second may have a scale for each channel.
        function: ACL's, if that for floats has no quantised form.
    """

    dtypes: tuple[str, ...]
    judge: _Judge
    inputs: int | None = 1
    has_weights: bool = False
    function: str | None = None


def linear_conv(call: NodeCall) -> None:
    layers.convolution(call)
    if call.info(4).shape not in ((), (1,)) and (zeros := call.numbers(5)):
        call.holds(rules.PER_CHANNEL, axis=0, output_axis=0, zero_points=distinct(zeros))


def matmul_integer(call: NodeCall) -> None:
    """To ACL, a zero point of 0 is none."""
    assert call.node.own is not None
    zeros = {"lhs_zero": call.numbers(2), "rhs_zero": call.numbers(3)}
    call.ask(call.node.own.replace(**{name: None for name in zeros if zeros[name] == [0]}))
    if len(columns := zeros["rhs_zero"] or ()) > 1:
        call.holds(rules.PER_CHANNEL, axis=1, output_axis=1, zero_points=distinct(columns))


def distinct(values: Sequence[Any]) -> tuple[Any, ...]:
    return tuple(sorted(set(values)))


def _alike(call: NodeCall, inputs: Sequence[Quantized], output: Quantized) -> None:
    call.holds(rules.QUANTIZED_ALIKE, dtypes=tuple(each.dtype for each in (*inputs, output)))


def _mean(call: NodeCall, inputs: Sequence[Quantized], output: Quantized) -> None:
    """It goes through floats where the output's quantisation differs, so any will do."""


def _unchanged(rule: Rule, call: NodeCall, inputs: Sequence[Quantized], output: Quantized) -> None:
    _alike(call, inputs, output)
    if inputs[0].dtype == output.dtype and inputs[0].range and output.range:
        call.holds(rule, input_quantization=inputs[0].range, output_quantization=output.range)


def _reduction(call: NodeCall, inputs: Sequence[Quantized], output: Quantized) -> None:
    if not call.node.attributes["keepdims"]:
        call.holds(rules.REDUCED_ALIKE, dtypes=(inputs[0].dtype, output.dtype))
        output = output._replace(dtype=inputs[0].dtype)
    _SAME(call, inputs, output)


def _fixed(call: NodeCall, inputs: Sequence[Quantized], output: Quantized) -> None:
    _alike(call, inputs, output)
    if output.range:
        fixed = _FIXED[call.node.node.op][inputs[0].dtype]
        call.holds(rules.FIXED_RANGE, output_quantization=output.range, fixed=fixed)


def _concat(call: NodeCall, inputs: Sequence[Quantized], output: Quantized) -> None:
    _alike(call, inputs, output)
    if call.node.attributes["axis"] % call.result.rank == call.result.rank - 3:
        call.holds(rules.QUANTIZED_DTYPE, dtype=output.dtype, allowed=_BYTES)


def _is_per_channel(call: NodeCall, weights: Quantized, axis: int) -> bool:
    if weights.axis is not None:
        zeros = weights.zeros or (0,)
        call.holds(rules.PER_CHANNEL, axis=weights.axis, output_axis=axis, zero_points=zeros)
    return weights.axis is not None


def _forget(call: NodeCall, prefix: str) -> None:
    """Drop what the rules with such ids have said of the node as one of floats."""
    for findings in (call.node.violations, call.node.warnings):
        findings[:] = [each for each in findings if not each.rule.startswith(prefix)]
    call.node.statuses.clear()


def _product(
    kind: type[Config], call: NodeCall, inputs: Sequence[Quantized], output: Quantized, axis: int
) -> None:
    """Ask the quantised kernel in place of the one for floats, whose call came first."""
    floats: Any = call.node.configs[0]
    _forget(call, f"acl.{floats.op}.")
    _is_per_channel(call, inputs[1], axis)
    for each in (inputs[1], output):
        if not call.holds(rules.QUANTIZED_DTYPE, dtype=each.dtype, allowed=_BYTES):
            return
    factors = zip(floats.operands.values(), inputs, strict=False)
    operands = [TensorInfo(info.shape, each.dtype) for info, each in factors]
    scales = () if inputs[1].axis is None else (call.info(1).shape[axis],)
    others: dict[str, Any] = {n: each for n, each in floats.attributes.items() if n != "epilogue"}
    others |= {
        "bias": floats.bias and TensorInfo(floats.bias.shape, "int32"),
        "scale": TensorInfo(scales, "float32"),
        "dst_zero": TensorInfo((), output.dtype),
    }
    if kind is QuantizedMatMulConfig and scales:
        others["rhs_zero"] = TensorInfo(scales, inputs[1].dtype)
    call.ask(kind(*operands, **others))


def _conv(call: NodeCall, inputs: Sequence[Quantized], output: Quantized) -> None:
    _product(QuantizedConvolutionConfig, call, inputs, output, 0)


def _matmul(call: NodeCall, inputs: Sequence[Quantized], output: Quantized) -> None:
    _product(QuantizedMatMulConfig, call, inputs, output, call.info(1).rank - 1)


def _gemm(call: NodeCall, inputs: Sequence[Quantized], output: Quantized) -> None:
    given = call.node.attributes
    if not given["transB"]:
        beta = given["beta"] if call.input(2) and given["beta"] else 1.0
        call.holds(rules.NO_FACTORS, alpha=given["alpha"], beta=beta)
    _product(QuantizedMatMulConfig, call, inputs, output, 0 if given["transB"] else 1)


def _deconv(call: NodeCall, inputs: Sequence[Quantized], output: Quantized) -> None:
    """With a scale for each channel, ACL always upsamples and convolves."""
    data, weights = inputs
    _alike(call, [data], output)
    if per_channel := _is_per_channel(call, weights, 1):
        _forget(call, "acl.transposed_convolution.one-row")
        if (value := call.input(1)) and rules.CONSTANT.id not in {
            each.rule for each in call.node.violations
        }:
            call.require_constant("W", value)
    scope = {"dtype": data.dtype, "weight_dtype": weights.dtype, "per_channel": per_channel}
    call.holds(rules.QUANTIZED_WEIGHTS, **scope)


_SAME, _COPIED = (partial(_unchanged, rule) for rule in (rules.SAME_RANGE, rules.COPIED_RANGE))
_ROWS = {
    "Conv": QuantizedForm(_BYTES, _conv, 2, has_weights=True),
    "ConvTranspose": QuantizedForm(_BYTES, _deconv, 2, has_weights=True),
    "MatMul": QuantizedForm(_BYTES, _matmul, 2, has_weights=True),
    "Gemm": QuantizedForm(_BYTES, _gemm, 2, has_weights=True, function="CLFullyConnectedLayer"),
    "MaxPool AveragePool GlobalMaxPool GlobalAveragePool": QuantizedForm(_BYTES, _alike),
    "Resize Upsample": QuantizedForm(_BYTES, _SAME),
    "ReduceSum ReduceProd ReduceMin ReduceMax": QuantizedForm(_BYTES, _reduction),
    "ReduceMean": QuantizedForm(_BYTES, _mean),
    "Softmax LogSoftmax": QuantizedForm(_BYTES, _fixed),
    "Sigmoid Tanh": QuantizedForm(_SIGNED, _fixed),
    "Relu Clip LeakyRelu HardSwish": QuantizedForm(_SIGNED, _alike),
    "Add Sum Sub Mul Min Max PRelu": QuantizedForm(_SIGNED, _alike, None),
    "Concat": QuantizedForm(INTEGERS, _concat, None),
    "Reshape Flatten Squeeze Unsqueeze Transpose Gather": QuantizedForm(INTEGERS, _SAME),
    "Pad Slice Tile": QuantizedForm(INTEGERS, _COPIED),
}
FORMS = {op: form for ops, form in _ROWS.items() for op in ops.split()}
