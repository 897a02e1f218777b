import bisect

import attrs
import numpy as np
import pytest

import acl_py as acl
from acl_py import SearchSortedKernel, TensorInfo
from acl_py.dtypes import ALL
from acl_py.kernels import Job
from acl_py.kernels.core import selector
from acl_py.testing import Guarded, assert_same_bits, check_config, check_kernel
from tests.support import rules_of

Config = SearchSortedKernel.config_type
VARIANTS = [variant.name for variant in SearchSortedKernel.variants]
each_variant = pytest.mark.parametrize("variant", VARIANTS)
each_key_size = pytest.mark.parametrize("dtype", ["float32", "int64"])


def info(*shape, dtype="float32", **arrangement):
    return TensorInfo(shape, dtype, **arrangement)


def search(variant, sequence, values, *, right=False):
    dst = Guarded(TensorInfo(values.shape, "int64"))
    tensors = (*map(acl.Tensor.from_numpy, (sequence, values)), dst.tensor)
    kernel = SearchSortedKernel.configure(*(tensor.info for tensor in tensors), right=right)
    kernel.with_variant(variant).run_op(*tensors)
    return dst.read()


def assert_finds(variant, sequence, values):
    for side in ("left", "right"):
        found = search(variant, sequence, values, right=side == "right")
        np.testing.assert_array_equal(found, sequence.searchsorted(values, side))


def extremes(dtype):
    dtype = np.dtype(dtype)
    if dtype.kind == "b":
        return np.array([False, True])
    if dtype.kind == "f":
        limits = np.finfo(dtype)
        positive = np.array([0, limits.smallest_subnormal, 1, limits.max, np.inf, np.nan], dtype)
        return np.concatenate([positive, -positive])
    low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    return np.array([low, low + 1, 0, 1, high // 2, high // 2 + 1, high - 1, high], dtype)


@pytest.mark.parametrize(
    ("rule", "config"),
    [
        ("sequence-rank", Config(info(), info(3))),
        ("values-shape", Config(info(2, 5), info(2))),
        ("values-shape", Config(info(2, None), info(3, None))),
        ("values-dtype", Config(info(5), info(3, dtype="float16"))),
        ("dst-shape", Config(info(5), info(3), info(4, dtype="int64"))),
        ("position-dtype", Config(info(5), info(3), out_dtype="uint32")),
        ("dst-dtype", Config(info(5), info(3), info(3, dtype="int64"), out_dtype="int32")),
        ("length", Config(info(2**31), info(3), out_dtype="int32")),
        ("right", Config(info(5), info(3), right="left")),
        ("out-dtype", Config(info(5), info(3), out_dtype="position")),
    ],
)
def test_each_rule_can_be_broken_alone(rule, config):
    assert rules_of(config.validate()) == [f"search_sorted.{rule}"]


def test_int32_holds_the_longest_length_that_it_can():
    assert SearchSortedKernel.validate(info(2**31 - 1), info(3), out_dtype="int32").decided
    status = SearchSortedKernel.validate(info(None), info(3), out_dtype="int32")
    assert [each.rule for each in status.deferred] == ["search_sorted.length"]


def test_the_rules_agree_with_the_reference():
    report = check_kernel(SearchSortedKernel, examples=0, near_misses=300)
    assert set(report.outcomes) == {"accepted", "refused"}


@pytest.mark.parametrize(
    ("rule", "sequence", "values"),
    [
        ("dtype", info(5, dtype="uint64"), info(3, dtype="uint64")),
        ("rank", info(5), info(2, 2, 2, 2, 2, 2)),
        ("layout", info(5), info(2, 3, 4, 5, layout="nhwc")),
    ],
)
def test_openvino_refuses(rule, sequence, values):
    assert SearchSortedKernel.validate(sequence, values)
    status = SearchSortedKernel.validate(sequence, values, profile="openvino")
    assert rules_of(status) == [f"openvino.search_sorted.{rule}"]


def test_openvino_warns_of_padding():
    assert not SearchSortedKernel.validate(info(2, 5), info(2, 3), profile="openvino").warnings
    padded = info(2, 3, padding=((0, 0), (0, 1)))
    status = SearchSortedKernel.validate(info(2, 5), padded, profile="openvino")
    assert status
    assert [each.rule for each in status.warnings] == ["openvino.search_sorted.padding"]


def test_only_an_unsorted_row_is_excused_and_only_within_its_range():
    config = Config(info(2, 3), info(2, 1))
    arrays = {
        "sorted_sequence": np.array([[1, 2, np.nan], [np.nan, 1, 2]], "float32"),
        "values": np.full((2, 1), 2, "float32"),
    }
    results = ([[1], [0]], [[1], [3]], [[1], [4]], [[1], [-1]], [[2], [0]])
    verdicts = [SearchSortedKernel.cases.allows(config, arrays, np.array(r)) for r in results]
    assert verdicts == [True, True, False, False, False]


@each_variant
def test_on_fuzzed_operands(variant):
    check_kernel(SearchSortedKernel, variant=variant, dtypes=["float32", "int64"], examples=40)


ARRANGEMENTS = {
    "padded": lambda each: each.replace(padding=[(1, 2)] * each.rank),
    "transposed": lambda each: each.replace(layout=tuple(reversed(range(each.rank)))),
    "stepped": lambda each: info(*(2 * n for n in each.shape), dtype=each.dtype).view(
        (slice(None, None, 2),) * each.rank
    ),
    "reversed": lambda each: each.view((slice(None, None, -1),) * each.rank),
}


@each_variant
@pytest.mark.parametrize("arrangement", ARRANGEMENTS)
@pytest.mark.parametrize("shapes", [((4100,), (3, 2, 700)), ((2, 2, 4100), (2, 2, 2100))], ids=str)
def test_on_views_and_windows(variant, arrangement, shapes):
    infos = (info(*shapes[0]), info(*shapes[1]), info(*shapes[1], dtype="int32"))
    check_config(Config(*map(ARRANGEMENTS[arrangement], infos)), variant=variant, parts=3)


@each_variant
@pytest.mark.parametrize(
    ("sequence", "values"),
    [
        (info(7), info()),
        (info(7), info(0, 3)),
        (info(3, 4096, strides=(0, 1)), info(3, 50)),
        (info(2, 3, 4096, strides=(4096, 0, 1)), info(2, 3, 50, strides=(0, 50, 1))),
        (info(900, strides=(0,)), info(40)),
    ],
    ids=["rank-0", "empty", "one-row", "some-rows", "one-element"],
)
def test_on_scalar_empty_and_broadcast_operands(variant, sequence, values):
    check_config(Config(sequence, values, right=True), variant=variant)


@pytest.mark.parametrize("variant", [name for name in VARIANTS if name != "buckets"])
@pytest.mark.parametrize(
    ("rows", "length", "count"), [(3, 0, 5), (700, 64, 128), (5000, 3, 1), (90, 1000, 37)]
)
def test_on_many_short_rows(variant, rows, length, count):
    check_config(Config(info(rows, length), info(rows, count)), variant=variant)


@each_key_size
@pytest.mark.parametrize(("length", "values"), [(2, (4,)), (700, (5003,)), (33, (300, 36))])
def test_dense_values_are_searched_in_batches_of_neighbours(dtype, length, values):
    config = Config(info(*values[:-1], length, dtype=dtype), info(*values, dtype=dtype))
    kernel = SearchSortedKernel.configure(config.sorted_sequence, config.values)
    assert [each.kernel for each in kernel.with_variant("tiles").explain().launches] == [
        "dense_tiles"
    ]
    check_config(config, variant="tiles")


def test_the_tiles_of_a_long_row_are_whole_waves(monkeypatch):
    device = acl.Device.default()
    monkeypatch.setattr(device, "_info", attrs.evolve(device.info, compute_units=1, ptx=0))
    random = np.random.default_rng(0)
    arrays = np.sort(random.standard_normal(100, "float32")), random.standard_normal(20_001, "f")
    kernel = SearchSortedKernel.configure(*(info(each.size) for each in arrays))
    (launch,) = kernel.with_variant("tiles").explain().launches
    assert launch.global_size == (2 * 2048,)
    assert_finds("tiles", *arrays)


SPREADS = {
    "even": lambda random, n: random.uniform(-1e9, 1e9, n),
    "dense": lambda random, n: random.permutation(n) + 2.0**23,
    "skewed": lambda random, n: random.lognormal(20, 3, n),
    "clustered": lambda random, n: random.integers(0, 1500, n) * 2e7 + random.normal(0, 3000, n),
    "nested": lambda random, n: random.integers(0, 14, (n, 4)) @ [1e10, 1e7, 3e3, 1],
    "repeated": lambda random, n: random.integers(-2000, 2000, n) * 1e6,
    "constant": lambda random, n: np.full(n, 7.0),
}


@each_variant
@each_key_size
@pytest.mark.parametrize("spread", SPREADS)
def test_on_each_spread_of_a_long_sequence(variant, dtype, spread):
    random = np.random.default_rng(0)
    sequence, others = (SPREADS[spread](random, n).astype(dtype) for n in (70_001, 9000))
    ties = random.choice(sequence, 9000)
    neighbours = (ties.view(f"i{ties.itemsize}") + random.choice([-1, 1], 9000)).astype(
        f"i{ties.itemsize}"
    )
    values = np.concatenate([others, ties, neighbours.view(dtype), extremes(dtype)])
    assert_finds(variant, np.sort(sequence), values)
    assert_finds(variant, np.sort(np.append(sequence, extremes(dtype).repeat(100))), values)


@each_variant
def test_each_long_row_has_its_own_clusters(variant):
    random = np.random.default_rng(0)
    data = random.integers(0, 700, (3, 45_001)) * 10**12 + random.integers(0, 500, (3, 45_001))
    sequence, values = np.sort(data[:, :40_001]), data[:, 40_001:]
    expected = SearchSortedKernel.reference(sequence, values)
    assert_same_bits(search(variant, sequence, values), expected)


def assert_orders_extremes(variant, dtype):
    values = extremes(dtype)
    for sequence in (values[:1], values[1::2], values, values.repeat(500)):
        assert_finds(variant, np.sort(sequence, kind="stable"), values)


@each_variant
@each_key_size
def test_extremes_are_exact(variant, dtype):
    assert_orders_extremes(variant, dtype)


@pytest.mark.long
@pytest.mark.parametrize("dtype", ALL, ids=str)
@each_variant
def test_extremes_are_exact_in_every_dtype(variant, dtype):
    assert_orders_extremes(variant, dtype)


@pytest.mark.slow
@each_variant
def test_with_64_bit_offsets_and_an_odd_work_group(variant):
    options = {"dtypes": ["float32"], "wide": True, "local_size": 24, "examples": 40}
    check_kernel(SearchSortedKernel, variant=variant, **options)


@each_variant
@each_key_size
@pytest.mark.parametrize("length", [5, 1000, 60_000])
def test_an_unsorted_sequence_gives_repeatable_positions_in_range(variant, dtype, length):
    random = np.random.default_rng(length)
    noise, values = (np.frombuffer(random.bytes(8 * n), dtype)[:n] for n in (length, 5000))
    nearly = np.where(random.random(length) < 0.02, noise, np.sort(noise))
    clustered = np.where(
        random.random(length) < 0.02, noise, np.sort(noise[:1500]).repeat(40)[:length]
    )
    for sequence in (noise, np.sort(noise)[::-1], nearly, clustered):
        found = search(variant, sequence, values)
        assert 0 <= found.min() <= found.max() <= length
        search(variant, np.sort(noise), values)  # leaves other contents in the scratch memory
        np.testing.assert_array_equal(search(variant, sequence, values), found)


def random_operands(random, rank):
    rows = tuple(random.integers(1, 6, rank - 1))
    length, count = (int(2 ** random.uniform(0, 14)) - 1 for _ in range(2))
    sequence = np.sort(random.standard_normal((*rows, length), "float32"))
    return sequence, random.standard_normal((*rows, count), "float32")


def test_one_kernel_serves_changing_shapes_without_compiling():
    kernel = SearchSortedKernel.configure(info(None, None), info(None, None))
    compiled, random = kernel.device.programs_compiled, np.random.default_rng(0)
    for _ in range(30):
        arrays = random_operands(random, 2)
        dst = Guarded(TensorInfo(arrays[1].shape, "int64"))
        kernel.run_op(*map(acl.Tensor.from_numpy, arrays), dst.tensor)
        assert_same_bits(dst.read(), SearchSortedKernel.reference(*arrays))
    assert kernel.device.programs_compiled == compiled


def test_a_hundred_shapes_compile_a_handful_of_programs():
    device, random = acl.Device.default(), np.random.default_rng(1)
    compiled = device.programs_compiled
    for number in range(100):
        arrays = [a.astype("float16") for a in random_operands(random, 1 + number % 2)]
        assert_same_bits(acl.search_sorted(*arrays), SearchSortedKernel.reference(*arrays))
    assert device.programs_compiled - compiled <= 3


@pytest.mark.parametrize(
    ("kind", "sequence", "values", "variant"),
    [
        ("gpu", (1000,), (2**24,), "tiles"),
        ("gpu", (2**17, 64), (2**17, 128), "tiles"),
        ("gpu", (2**20,), (2**24,), "buckets"),
        ("gpu", (64, 2**16), (64, 2**18), "buckets"),
        ("gpu", (2**26,), (100,), "general"),
        ("cpu", (2**20,), (2**20,), "cores"),
        ("cpu", (2**20, 8), (2**20, 1), "general"),
    ],
)
def test_the_selector_builds_only_what_the_values_repay(kind, sequence, values, variant):
    properties = {"kind": kind, "compute_units": 128, "local_memory": 48 * 1024}
    device = attrs.evolve(acl.Device.default().info, **properties)
    job = Job(Config(info(*sequence), info(*values)).resolved(), device, wide=False, group=256)
    chosen = selector.preference(selector.weigh(SearchSortedKernel.variants, job))[0].variant
    assert chosen.name == variant
    scratch = sum(selector.write_plan(chosen, (), job).commands().scratch)
    assert scratch <= 2 * (job.config.sorted_sequence.nbytes + job.config.values.nbytes)


@pytest.mark.parametrize("place", [np.asarray, acl.Tensor.from_numpy], ids=["host", "device"])
@pytest.mark.parametrize(
    ("sequence", "values"),
    [
        (np.array([0, 1, 255], "uint8"), -1),
        (np.array([0, 1, 255], "uint8"), [255, 256]),
        (np.array([1, 2, 3], "int64"), 2.5),
        (np.array([0.1, 0.2], "float32"), [0.1, float("nan")]),
        (np.array([0, 2**53 + 1, 2**63], "uint64"), np.array([-1, 2**53, 2**63 - 1])),
        (np.array([2**63, 2**63 + 1, 2**63 + 2], "uint64"), 2**63 + 1),
        (np.array([1, 2, 3], ">i8"), np.array([True, False])),
        (np.array([1.0, 2.0]), []),
    ],
)
def test_mixed_dtypes_answer_as_numpy_does(place, sequence, values):
    wanted = place(values) if isinstance(values, np.ndarray) else values
    for side in ("left", "right"):
        found = acl.search_sorted(place(sequence), wanted, right=side == "right")
        assert isinstance(found, acl.Tensor) == (place is not np.asarray)
        found = found.numpy() if isinstance(found, acl.Tensor) else np.asarray(found)
        assert_same_bits(found, np.asarray(np.searchsorted(sequence, values, side)))


@pytest.mark.parametrize("value", [2**64, 2**70 - 1, 2**70, 2**70 + 1, -(2**63) - 1, 10**400])
def test_a_python_integer_beyond_64_bits_is_compared_exactly(value):
    floats = [-np.inf, -(2.0**63), 2.0**64, 2.0**70, np.finfo(float).max, np.inf]
    for sequence in (np.array(floats), extremes("int64"), np.sort(extremes("uint64"))):
        for wanted in (value, -value):
            if -(2**63) <= wanted < 2**64:
                continue
            found = [acl.search_sorted(sequence, wanted, right=right) for right in (False, True)]
            exact = (bisect.bisect_left, bisect.bisect_right)
            assert found == [position(sequence.tolist(), wanted) for position in exact]


def test_out_gives_the_dtype_of_the_positions():
    out = np.zeros(2, "int32")
    assert acl.search_sorted([1, 3, 5], [4, 9], out=out) is out
    assert out.tolist() == [2, 3]
    with pytest.raises(ValueError, match="out is int32"):
        acl.search_sorted([1, 3, 5], [0, 0], out=out, out_dtype="int64")
    assert out.tolist() == [2, 3]
    with pytest.raises(acl.ValidationError) as refusal:
        acl.search_sorted([1, 3, 5], [4, 9], out=np.zeros(2))
    assert rules_of(refusal) == ["search_sorted.position-dtype"]


@pytest.mark.parametrize("place", [np.copy, acl.Tensor.from_numpy], ids=["host", "device"])
@pytest.mark.parametrize("start", [0, 500, 1000], ids=["sequence", "both", "values"])
def test_out_may_overlap_the_inputs(place, start):
    random = np.random.default_rng(0)
    array = np.concatenate([np.arange(0, 3000, 3), random.integers(0, 3000, 1000)])
    memory = place(array)
    acl.search_sorted(memory[:1000], memory[1000:], out=memory[start : start + 1000])
    array[start : start + 1000] = np.searchsorted(array[:1000], array[1000:])
    assert_same_bits(memory if place is np.copy else memory.numpy(), array)


@pytest.mark.parametrize("values", [["a"], [1j], [None], [1, 2**70]], ids=str)
def test_values_that_have_no_dtype_of_ours_are_refused(values):
    cause = "does not fit in 64 bits" if values == [1, 2**70] else "unsupported dtype"
    with pytest.raises(ValueError, match=cause):
        acl.search_sorted([1, 2], values)
