"""Virtual environments of a test's own, which it may upgrade or break."""

import shutil
import sys
from pathlib import Path

import psutil

import mesh
from mesh.demo.stage import write

LIBRARIES = Path(psutil.__file__).parent.parent


def empty_environment(stage):
    """Return its Python and its folder of packages."""
    environment = stage.root / "environment"
    stage.run([sys.executable, "-m", "venv", "--without-pip", str(environment)], stage.root)
    (packages,) = environment.glob("lib/*/site-packages")
    return str(environment / "bin/python"), packages


def copied_installation(stage):
    """Return the Python of a copy of the package, and the file that holds its version."""
    python, packages = empty_environment(stage)
    for name in ("mesh", "recall", "scanner", "verify"):
        shutil.copytree(Path(mesh.__file__).parent.parent / name, packages / name)
    write(packages / "dependencies.pth", f"{LIBRARIES}\n")
    return python, packages / "mesh/__init__.py"
