import pytest

from acl_py.cli import main


@pytest.fixture
def cli(tmp_path, capsys):
    def run(made, *flags):
        path = tmp_path / "model.onnx"
        path.write_bytes(made if isinstance(made, bytes) else made.SerializeToString())
        return main(["check", str(path), *flags]), *capsys.readouterr()

    return run
