import re
import subprocess
import sys

from tests.conftest import CHECKOUT
from tests.tiers import STORIES


def test_every_story_of_the_quick_tier_exists():
    source = "".join(path.read_text("utf-8") for path in CHECKOUT.glob("tests/*/**/test_*.py"))

    assert STORIES - set(re.findall(r"def (test_\w+)", source)) == set()


def test_the_modules_to_preload_exist():
    """The fork server ignores a failed import, and every call would only be slower."""
    command = [sys.executable, "-c", "import tests.preloaded_modules"]

    assert subprocess.run(command, cwd=CHECKOUT, check=False).returncode == 0
