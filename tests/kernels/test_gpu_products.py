"""The products for GPUs, over several tiles and blocks of terms, which drawn cases seldom have."""

import attrs
import numpy as np
import pytest

import acl_py as acl
from acl_py import MatMulKernel, QuantizedMatMulKernel, Tensor
from acl_py import TensorInfo as Info
from acl_py.kernels.core.job import Job
from acl_py.kernels.core.plan import MAX_ITEMS
from acl_py.kernels.core.selector import preference, weigh, write_plan
from acl_py.kernels.core.variant import find_variant
from acl_py.runtime.commands import Packed
from acl_py.testing import assert_same_bits

RANDOM = np.random.default_rng(0)
VARIANTS = ("tiles", "medium_tiles", "small_tiles", "columns")
H200 = {"kind": "gpu", "compute_units": 132, "local_memory": 48 * 1024}


def upload(array, transposed):
    return Tensor.from_numpy(array.T.copy()).T if transposed else Tensor.from_numpy(array)


@pytest.fixture(params=[1, 132], ids=["whole", "split"])
def splits(request, monkeypatch):
    """With many compute units, each block of terms gets work-groups of its own."""
    device = acl.Device.default()
    monkeypatch.setattr(device, "_info", attrs.evolve(device.info, compute_units=request.param))
    return request.param > 1


@pytest.mark.slow
@pytest.mark.parametrize("variant", VARIANTS)
def test_each_layout_of_floats(variant, splits):
    m = 2 if variant == "columns" else 70
    for k, n, transposed in ((2100, 68, False), (1101, 67, False), (1100, 68, True)):
        arrays = [RANDOM.standard_normal(shape, "float32") for shape in ((m, k), (k, n), (m, n))]
        lhs, rhs, dst = (upload(each, transposed) for each in arrays)
        kernel = MatMulKernel.configure(lhs.info, rhs.info, dst.info, dst.info)
        kernel = kernel.with_variant(variant)
        assert bool(kernel.explain().scratch_bytes) == (splits and variant != "columns")
        kernel.run_op(lhs, rhs, dst, dst)
        assert_same_bits(dst.numpy(), MatMulKernel.reference(*arrays))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("dtype", "wide"), [("float32", False), ("int32", False), ("float32", True)]
)
def test_large_tiles_over_several_tiles_and_blocks(dtype, wide):
    def drawn(*shape):
        return (RANDOM.standard_normal(shape) * 1000).astype(dtype)

    for k, n, how in ((520, 132, "backwards"), (261, 131, "constant"), (259, 131, "transposed")):
        lhs, rhs, dst = map(Tensor.from_numpy, (drawn(2, 70, k), drawn(2, k, n), drawn(2, 70, n)))
        if how == "backwards":
            lhs, rhs = lhs[:, ::-1], rhs[:, ::-1]
        if how == "transposed":
            rhs = Tensor.from_numpy(drawn(2, n, k)).transpose((0, 2, 1))
        expected = MatMulKernel.reference(lhs.numpy(), rhs.numpy(), dst.numpy())
        known = {"rhs": rhs} if how == "constant" else {}
        kernel = MatMulKernel.configure(lhs.info, rhs.info, dst.info, dst.info, constants=known)
        kernel.with_variant("large_tiles", wide=wide).run_op(lhs, rhs, dst, dst)
        assert_same_bits(dst.numpy(), expected)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("variant", "left", "right"),
    [
        ("tiles", "uint8", "int8"),
        ("medium_tiles", "int8", "uint8"),
        ("small_tiles", "int8", "int8"),
        ("columns", "uint8", "uint8"),
    ],
)
@pytest.mark.usefixtures("splits")
def test_quantised_terms_with_a_zero_point_for_each_row_and_column(variant, left, right):
    def drawn(dtype, *shape):
        return RANDOM.integers(256, size=shape).astype(dtype)

    m = 2 if variant == "columns" else 70
    for k, n in ((4112, 68), (1101, 67)):
        arrays = drawn(left, m, k), drawn(right, k, n), drawn("int32", n)
        tensors = [*map(Tensor.from_numpy, (*arrays, drawn(left, m, 1), drawn(right, n)))]
        kernel = QuantizedMatMulKernel.configure(*(each.info for each in tensors))
        kernel.with_variant(variant).run_op(*tensors, dst := Tensor.empty(kernel.config.dst))
        assert_same_bits(dst.numpy(), kernel.reference(*(each.numpy() for each in tensors)))


@pytest.mark.slow
@pytest.mark.parametrize("n", [67, 3000])  # on one compute unit, with long batches and with short
def test_columns_pads_the_rows_of_a_constant(n, monkeypatch):
    device = acl.Device.default()
    monkeypatch.setattr(device, "_info", attrs.evolve(device.info, compute_units=1))
    arrays = [RANDOM.standard_normal(shape, "float32") for shape in ((1, 300), (300, n))]
    lhs, rhs = map(Tensor.from_numpy, arrays)
    kernel = MatMulKernel.configure(lhs.info, rhs.info, constants={"rhs": rhs})
    kernel.with_variant("columns").run_op(lhs, rhs, dst := Tensor.empty(kernel.config.dst))
    assert_same_bits(dst.numpy(), MatMulKernel.reference(*arrays))


@pytest.mark.parametrize(
    ("rhs", "is_packed"),
    [
        (Info((2, 64, 100), "F32"), True),
        (Info((100, 64, 100), "F32", strides=(0, 100, 1)), False),
        (Info((1, 7000, 33), "F32"), False),  # it fits in a buffer, but not once it is padded
    ],
)
def test_columns_packs_only_what_fits(rhs, is_packed):
    config = MatMulKernel.config_type(Info((1, rhs.shape[1]), "F32"), rhs).resolved()
    device = attrs.evolve(acl.Device.default().info, **H200, max_buffer=2**20)
    job = Job(config, device, False, 256, constants=frozenset(["rhs"]))
    (launch,) = write_plan(find_variant(MatMulKernel.variants, "columns"), (), job).commands().steps
    assert any(isinstance(each, Packed) for each in launch.arguments) == is_packed


@pytest.mark.parametrize(
    ("m", "k", "n", "variant"),
    [
        (4096, 4096, 4096, "large_tiles"),
        (8224, 1536, 384, "tiles"),  # three large ones for each compute unit would take two turns
        (65536, 64, 64, "tiles"),
        (196, 256, 1024, "medium_tiles"),
        (128, 384, 384, "small_tiles"),
        (1, 768, 50257, "columns"),
    ],
)
def test_the_tile_shrinks_with_the_product(m, k, n, variant):
    config = MatMulKernel.config_type(Info((m, k), "F32"), Info((k, n), "F32")).resolved()
    job = Job(config, attrs.evolve(acl.Device.default().info, **H200, ptx=90), False, 256)
    assert preference(weigh(MatMulKernel.variants, job))[0].variant.name == variant


@pytest.mark.parametrize("variant", VARIANTS)
def test_every_block_of_a_huge_product_is_launched(variant):
    lhs, rhs = Info((64, 1, 68_000_000), "F16"), Info((64, 68_000_000, 1), "F16")
    device = attrs.evolve(acl.Device.default().info, **H200, max_buffer=2**36)
    job = Job(MatMulKernel.config_type(lhs, rhs).resolved(), device, True, 256)
    chosen = find_variant(MatMulKernel.variants, variant)
    assert all(s.global_size[0] < MAX_ITEMS for s in write_plan(chosen, (), job).commands().steps)
