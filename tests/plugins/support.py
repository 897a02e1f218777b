import os

from tests.processes import ROOT, python

EXAMPLE = os.path.join(ROOT, "examples", "plugin")


def with_plugins(folder, modules, code):
    """What `code` prints where the example and these modules, by name, are installed plug-ins."""
    for name, text in {"rowquant": None, **modules}.items():
        if text is not None:
            (folder / f"{name}.py").write_text(text)
        (info := folder / f"{name}-1.0.dist-info").mkdir()
        (info / "METADATA").write_text(f"Name: {name}\nVersion: 1.0\n")
        (info / "entry_points.txt").write_text(f"[acl_py.plugins]\n{name} = {name}\n")
    return python(code, PYTHONPATH=os.pathsep.join([ROOT, EXAMPLE, str(folder)]))
