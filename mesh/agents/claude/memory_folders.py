"""Where Claude Code keeps its configuration, and each project's memory."""

import contextlib
import json
import os
import sys
from pathlib import Path

from mesh.runtime.home import Home

MANAGED_FOLDER = (
    "/Library/Application Support/ClaudeCode" if sys.platform == "darwin" else "/etc/claude-code"
)
MANAGED_POLICY = f"{MANAGED_FOLDER}/CLAUDE.md"


def config_folder(home: Home) -> Path:
    return home.agent_folder("CLAUDE_CONFIG_DIR", "~/.claude")


def all_memory_folders(home: Home) -> list[Path]:
    folders = [project / "memory" for project in project_folders(home)]
    chosen = _chosen_memory(config_folder(home) / "settings.json")
    return [*folders, chosen] if chosen else folders


def project_folders(home: Home) -> list[Path]:
    try:
        return list((config_folder(home) / "projects").iterdir())
    except OSError:
        return []


def memory_of(home: Home, project: str) -> str:
    """Return the memory folder that Claude Code uses for ``project``."""
    local = Path(project, ".claude")
    files = (
        local / "settings.local.json",
        local / "settings.json",
        config_folder(home) / "settings.json",
    )
    chosen = next(filter(None, map(_chosen_memory, files)), None)
    # For the worktrees of `project/.bare`, the client names the folder after that.
    bare = Path(project, ".bare")
    usual = memory_folder(config_folder(home), str(bare) if bare.is_dir() else project)
    return os.path.realpath(Path(project) / (chosen or usual))


def _chosen_memory(settings: Path) -> Path | None:
    with contextlib.suppress(OSError, ValueError, KeyError, TypeError, RuntimeError):
        if chosen := json.loads(settings.read_bytes())["autoMemoryDirectory"]:
            return Path(os.path.expanduser(chosen))
    return None


def memory_folder(config: Path, project: str) -> Path:
    """Return the default memory folder for ``project``."""
    raw = project.encode("utf-16-le", "surrogatepass")
    units = [int.from_bytes(raw[start : start + 2], "little") for start in range(0, len(raw), 2)]
    name = "".join(chr(unit) if unit < 128 and chr(unit).isalnum() else "-" for unit in units)
    if len(name) > 200:
        name = f"{name[:200]}-{_base36(_string_hash(units))}"
    return config / "projects" / name / "memory"


def _string_hash(units: list[int]) -> int:
    """Return the magnitude of Java's 32-bit string hash, which Claude Code uses."""
    value = 0
    for unit in units:
        value = (value * 31 + unit) & 0xFFFFFFFF
    return min(value, 2**32 - value)


def _base36(number: int) -> str:
    rest, digit = divmod(number, 36)
    return (_base36(rest) if rest else "") + "0123456789abcdefghijklmnopqrstuvwxyz"[digit]
