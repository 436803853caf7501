"""Virtual environments of a test's own, which it may upgrade or break."""

import io
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import psutil

import mesh
from mesh.demo.stage import write

LIBRARIES = Path(psutil.__file__).parent.parent
PACKAGES = ("mesh", "recall", "scanner", "verify")
SOURCE = Path(mesh.__file__).parent.parent
RECALL_EXTRA = (
    "faiss",
    "huggingface_hub",
    "numpy",
    "onnx",
    "sentence_transformers",
    "tokenizers",
    "torch",
    "transformers",
)


def install(packages, commit=None):
    """Put today's code, or that of ``commit``, in place of what ``packages`` holds."""
    for name in PACKAGES:
        shutil.rmtree(packages / name, ignore_errors=True)
        if commit is None:
            shutil.copytree(SOURCE / name, packages / name)
    if commit:
        archive = subprocess.check_output(["git", "archive", commit, *PACKAGES], cwd=SOURCE)
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(packages)


def empty_environment(stage):
    """Return its Python and its folder of packages."""
    environment = stage.root / "environment"
    stage.run([sys.executable, "-m", "venv", "--without-pip", str(environment)], stage.root)
    (packages,) = environment.glob("lib/*/site-packages")
    return str(environment / "bin/python"), packages


def copied_installation(stage):
    """Return the Python of a copy of the package, and the file that holds its version."""
    python, packages = empty_environment(stage)
    install(packages)
    write(packages / "dependencies.pth", f"{LIBRARIES}\n")
    return python, packages / "mesh/__init__.py"


def bare_installation(stage):
    """Return a Python that has today's code and our libraries, less those of the recall extra."""
    python, packages = empty_environment(stage)
    install(packages)
    for library in LIBRARIES.iterdir():
        is_ours = library.suffix == ".pth" or library.name in PACKAGES
        if not (is_ours or library.name.startswith(RECALL_EXTRA)):
            (packages / library.name).symlink_to(library)
    return python
