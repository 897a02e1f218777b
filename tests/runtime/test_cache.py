"""The program cache, on the CPU runtime under test. No fault in it costs a result."""

import shutil
from pathlib import Path

import pytest

from tests.processes import SCATTER, finish, on_cpu, python, start

OTHER = "assert acl.argmax(np.int8([1, 3, 2])) == 1"


@pytest.fixture(scope="module")
def filled_cache(tmp_path_factory):
    """A cache that two processes filled at the same time."""
    cache = tmp_path_factory.mktemp("cache")
    for process in [start(SCATTER, **on_cpu(cache)) for _ in range(2)]:
        assert not finish(process)
    return cache


@pytest.fixture
def cache(filled_cache, tmp_path):
    return shutil.copytree(filled_cache, tmp_path / "cache")


@pytest.mark.slow
def test_two_processes_fill_one_cache_and_a_third_compiles_nothing(filled_cache):
    def compiled():
        files = [*filled_cache.rglob("*.so"), *filled_cache.glob("acl_py/programs/*")]
        return {path: path.stat().st_mtime_ns for path in files}

    before = compiled()
    assert before
    assert not python(SCATTER, **on_cpu(filled_cache))
    assert compiled() == before


@pytest.mark.parametrize("damage", [lambda data: data[:100], lambda data: data[::-1]])
@pytest.mark.slow
def test_a_corrupt_cache_is_rebuilt(cache, damage):
    for path in filter(Path.is_file, list(cache.rglob("*"))):
        path.write_bytes(damage(path.read_bytes()))
    assert not python(SCATTER, **on_cpu(cache))


def test_a_cache_that_cannot_be_written(tmp_path):
    (tmp_path / "file").touch()  # not even root can make a folder inside a file
    assert not python(SCATTER, **on_cpu(tmp_path / "file" / "cache"), HOME=tmp_path / "file")


def test_a_cache_that_is_deleted_while_in_use(cache):
    code = f"import shutil\n{SCATTER}\nshutil.rmtree({str(cache)!r})\n{OTHER}"
    assert not python(code, **on_cpu(cache))


@pytest.mark.parametrize("variable", ["ACL_PY_CACHE_DIR", "POCL_CACHE_DIR"])
@pytest.mark.slow
def test_a_relative_cache_stays_where_it_was(tmp_path, variable):
    (tmp_path / "later").mkdir()
    code = f"import os\nos.chdir({str(tmp_path)!r})\nacl.Device.default()\nos.chdir('later')\n"
    assert not python(code + OTHER, **on_cpu(tmp_path / "home") | {variable: "relative"})
    assert not list((tmp_path / "later").iterdir())


def test_a_disk_that_fills_gives_the_result_or_the_cause(cache):
    """PoCL compiles at configure and at the first launch, and needs files for both."""
    output = python(
        """
        import resource, signal
        src, dst = map(acl.Tensor.from_numpy, (np.int16([4, 5]), np.int64(0)))
        kernel = acl.ArgMinMaxKernel.configure(src.info)
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, -1))
        for attempt in (lambda: kernel.run_op(src, dst), lambda: acl.add(src, src)):
            try:
                attempt()
            except acl.DeviceError as error:
                print(error)
        resource.setrlimit(resource.RLIMIT_FSIZE, (-1, -1))
        kernel.run_op(src, dst)
        assert (dst.numpy(), acl.add(src, src).numpy().tolist()) == (1, [8, 10])
        """,
        **on_cpu(cache),
    )
    on_pocl = "Portable" in on_cpu()["PYOPENCL_CTX"]
    assert output.count(f"{cache}/acl_py/pocl: File too large") == 2 * on_pocl
    assert len(output.splitlines()) == 2 * on_pocl
