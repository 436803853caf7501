import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest


class Machine:
    """Switches the faults of ``machine.c`` for every process of a stage."""

    def __init__(self, folder):
        self._folder = folder

    def set(self, fault, value=1):
        (self._folder / "next").symlink_to(str(value))
        (self._folder / "next").replace(self._folder / fault)

    def mend(self, fault):
        (self._folder / fault).unlink()


@pytest.fixture(scope="session")
def fault_library(tmp_path_factory):
    if sys.platform != "linux" or not shutil.which("cc"):
        pytest.skip("needs Linux and a C compiler")
    library = tmp_path_factory.mktemp("faults") / "machine.so"
    source = Path(__file__).with_name("machine.c")
    subprocess.run(["cc", "-shared", "-fPIC", "-o", library, source, "-ldl"], check=True)
    return library


@pytest.fixture
def machine(stage, fault_library):
    """Ask for it before any session, so that the sidecars have it too."""
    folder = stage.root / "faults"
    folder.mkdir()
    stage.environ |= {"LD_PRELOAD": str(fault_library), "FAULTS": str(folder)}
    return Machine(folder)


@pytest.fixture
def ordinary_user(stage, monkeypatch):
    """Root ignores file modes, unless it gives that power up."""
    if os.getuid() == 0:
        if not shutil.which("setpriv"):
            pytest.skip("needs setpriv when run as root")
        run, powerless = stage.run, ["setpriv", "--bounding-set=-dac_override,-dac_read_search"]
        monkeypatch.setattr(stage, "run", lambda argv, *a, **k: run(powerless + argv, *a, **k))


@pytest.fixture
def logged_failures(stage):
    """For a fault that is rightly logged with its trace."""
    yield
    stage.close()
    shutil.rmtree(stage.home.logs)
