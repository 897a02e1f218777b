"""The elementary functions are accurate, and their OpenCL C equals their definitions."""

import json
import math
from pathlib import Path

import numpy as np
import pyopencl as cl
import pytest

import acl_py as acl
from acl_py.kernels.common import elementary
from acl_py.kernels.common.activations import DEFINITIONS
from acl_py.runtime.commands import Build
from acl_py.testing import assert_same_bits
from benchmarks.ulps import __main__ as ulps
from benchmarks.ulps import sampled, sweep
from benchmarks.ulps.functions import FUNCTIONS
from scripts import fit_polynomials

DTYPES = ["float32", "float64"]
POLYNOMIALS = [name for name in FUNCTIONS if name not in ("reciprocal", "sqrt", "rsqrt")]
INF, NAN = np.inf, np.nan

# The nearest that each dtype comes to a multiple of pi / 2, and the ends of the two reductions.
ANGLES = [16367173 * 2.0**72, 6381956970095103 * 2.0**797, 252.89821, 45.553093477052]
ANGLES += [2**17 - 2**-7, 2**17, 2**30 - 2**-23, 2**30, math.pi, 2.3893358e38, 1.8775615e30]
TAILS = [-13.5, -14.3, -10.3, -10.8, -21.4, -38.5, -90, -103.9, -108, -745, -751]
HARD = {
    "rsqrt": [9.151207e-13],
    "exp": [5.1997986, 88.72283, 88.72284, 709.782712893384, *TAILS],
    "expm1": [0.34855342, 0.3948348759127498, 88.72283, 709.782712893384, -16.6, -17.4, -36.9],
    "log": [1.3973314, 1 - 2**-24, 1 + 2**-23],
    "log1p": [-0.29353443, 2**-24 * 1.01, 2**-53 * 1.01, 2**-24 - 1, 2**24 + 2],
    "sin": ANGLES,
    "cos": ANGLES,
    "arctan": [1.1817445, 1],
    "tanh": [0.7717731, 0.75],
    "erf": [0.988988, 1, 3.9, 5.9],
    "sigmoid": [-3.4470124, *TAILS],
    "silu": [-1.8680732, *TAILS],
    "softplus": [-1.2969358, *TAILS],
    "gelu": [-0.065261476, *TAILS],
    "gelu_tanh": [-1.3353533, *TAILS],
}


def defined(name, *arguments):
    if name == "power":
        return elementary.power(*arguments)
    if name in DEFINITIONS:
        return acl.ActivationKernel.reference(*arguments, activation=name)
    return acl.UnaryKernel.reference(*arguments, operation=name)


def cast(values, dtype):
    with np.errstate(over="ignore"):
        return np.array(values).astype(dtype)


def special(dtype):
    limits = np.finfo(dtype)
    sizes = [0, limits.smallest_subnormal, 0.5, 1, 2, 3, 2**23 + 1, limits.max, INF, NAN]
    return cast([sign * size for size in sizes for sign in (1, -1)], dtype)


def run_all(count, x, y, *, gpu=False):
    device = acl.Device.default()
    macros = {"SIZE": x.itemsize, "KIND": "FLOAT", "WIDE": 0, "SIMULATOR": 0}
    macros |= {"ACTIVATION": "IDENTITY", "GPU": int(gpu or device.kind != "cpu")}
    macros |= {"CORRECTIONS": int(gpu), "PTX": 0 if gpu else device.info.ptx}
    headers = elementary.COEFFICIENTS.parents[1]
    build = Build(Path(__file__).with_name("functions.cl"), tuple(macros.items()), headers)
    tensors = [acl.Tensor.from_numpy(each) for each in (np.zeros((count, x.size), x.dtype), x, y)]
    kernel = cl.Kernel(device._queue_for(device.queue).programs.program(build), "functions")
    kernel(device.queue, x.shape, (1,), *(t.to_pyopencl().base_data for t in tensors)).wait()
    return tensors[0].numpy()


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_definition_is_within_its_bound(name, dtype):
    arguments = sampled.inputs(name, dtype, 300)
    if name in HARD:
        hard = cast(HARD[name], dtype)
        arguments = [np.concatenate([*arguments, hard[np.isfinite(hard)]])]
    errors = sampled.errors(name, defined(name, *arguments), *arguments)
    assert 0.4 < errors.max() <= FUNCTIONS[name].bound, [a[errors.argmax()] for a in arguments]


@pytest.mark.parametrize("dtype", ["float16", *DTYPES])
def test_special_values(dtype):
    half_pi = math.pi / 2
    expected = {  # at 0, -0, inf and -inf
        "rsqrt": [INF, -INF, 0, NAN],
        "exp": [1, 1, INF, 0],
        "expm1": [0, -0.0, INF, -1],
        "log": [-INF, -INF, INF, NAN],
        "log1p": [0, -0.0, INF, NAN],
        "sin": [0, -0.0, NAN, NAN],
        "cos": [1, 1, NAN, NAN],
        "arctan": [0, -0.0, half_pi, -half_pi],
        "tanh": [0, -0.0, 1, -1],
        "erf": [0, -0.0, 1, -1],
        "sigmoid": [0.5, 0.5, 1, 0],
        "softplus": [math.log(2), math.log(2), INF, 0],
        **{name: [0, -0.0, INF, -0.0] for name in ("silu", "gelu", "gelu_tanh", "hardswish")},
    }
    for name, values in expected.items():
        results = defined(name, cast([0, -0.0, INF, -INF, -NAN], dtype))
        assert_same_bits(results, cast([*values, NAN], dtype))
    assert_same_bits(defined("log", cast([1, -1], dtype)), cast([0, NAN], dtype))
    assert_same_bits(defined("log1p", cast([-1, -2], dtype)), cast([-INF, NAN], dtype))


def test_exp_of_a_mask_is_zero():
    masks = np.float32([-104, -104.00001, -119, -1e4, -1e9, np.finfo("float32").min])
    assert_same_bits(defined("exp", masks), np.zeros_like(masks))


@pytest.mark.parametrize("dtype", DTYPES)
def test_power_has_the_special_values_of_c_and_exact_results(dtype):
    x, y = np.meshgrid(special(dtype), special(dtype))
    whole = np.meshgrid(np.arange(-25, 26, dtype=dtype), np.arange(6, dtype=dtype))
    with np.errstate(all="ignore"):
        wanted = np.power(x, y)
    plain = ~np.isfinite(wanted) | np.isin(abs(wanted), (0, 1))
    assert_same_bits(elementary.power(x, y)[plain], wanted[plain], any_nan=True)
    exact = np.power(*(each.astype(np.int64) for each in whole))
    assert_same_bits(elementary.power(*whole), exact.astype(dtype))


@pytest.mark.parametrize("dtype", DTYPES)
def test_the_headers_equal_the_definitions(dtype):
    hard = cast([value for values in HARD.values() for value in values], dtype)
    pairs = [each.ravel() for each in np.meshgrid(special(dtype), special(dtype))]
    bases, exponents = sampled.inputs("power", dtype, 2000)
    x = np.concatenate([pairs[0], bases, hard, -hard, *sampled.inputs("sin", dtype, 4000)])
    y = np.resize(np.concatenate([pairs[1], exponents]), x.shape)
    for name, results in zip(POLYNOMIALS, run_all(len(POLYNOMIALS), x, y), strict=True):
        wanted = defined(name, *((x, y) if name == "power" else (x,)))
        assert_same_bits(results, wanted, any_nan=True)


def test_a_gpus_rough_quotient_and_root_are_corrected():
    random = np.random.default_rng(0)
    moderate = random.uniform(1, 4, (2, 50_000)).astype("float32")
    moderate[:, :200] = 2 + random.integers(-4, 5, (2, 200)) * 2.0**-23  # where spacing changes
    anything = random.integers(2**32, size=(2, 20_000), dtype="uint32").view("float32")
    pairs = np.reshape(np.meshgrid(special("float32"), special("float32")), (2, -1))
    x, y = np.concatenate([moderate, anything, pairs], axis=1)
    results = run_all(4, x, y, gpu=True)
    with np.errstate(all="ignore"):
        wanted = np.array([x / y, np.sqrt(x)])
    assert_same_bits(results[:2], wanted, any_nan=True)
    assert_same_bits(results[2:, :50_000], wanted[:, :50_000])


@pytest.mark.slow
def test_the_coefficients_are_what_the_script_fits():
    assert fit_polynomials.header() == elementary.COEFFICIENTS.read_text()


@pytest.mark.slow
def test_the_benchmark_writes_its_table_and_notices_a_wrong_function(tmp_path, monkeypatch):
    page, saved = tmp_path / "page.md", tmp_path / "ulps.json"
    page.write_text("<!-- ulps:start --><!-- ulps:end -->")
    options = ["--sample", "20000", "--mpmath", "50", "--only", "gelu"]
    ulps.main([*options, "--json", str(saved)])
    ulps.main(["--load", str(saved), "--into", str(page)])
    worst = json.loads(saved.read_text())["functions"]["gelu"]["float32"]
    x = np.float32(worst["at"])
    assert worst["ulps"] == pytest.approx(sampled.errors("gelu", defined("gelu", x), x)[0], 1e-5)
    assert f"| `gelu` | 4 | {worst['ulps']:.2f} |" in page.read_text()

    monkeypatch.setattr(sweep, "ours", lambda name: acl.silu)
    with pytest.raises(SystemExit, match="gelu in float32"):
        ulps.main(options)
