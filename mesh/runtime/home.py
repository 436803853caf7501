"""Where our state and the agents' configuration are."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from mesh.client.mesh_hook import FOLDER_VARIABLES


@dataclass(frozen=True, slots=True)
class Home:
    root: Path
    agent_folders: Mapping[str, str] = field(default_factory=dict, hash=False)
    """The variables that move an agent's configuration, as far as they are set."""

    @classmethod
    def locate(cls, environ: Mapping[str, str] = os.environ) -> "Home":
        root = environ.get("MESH_HOME")
        if not root:
            from platformdirs import user_state_dir

            root = user_state_dir("dialog-mesh")
        folders = {
            name: str(_real(environ[name])) for name in FOLDER_VARIABLES if environ.get(name)
        }
        return cls(_real(root), folders)

    def agent_folder(self, variable: str, default: str) -> Path:
        given = self.agent_folders.get(variable)
        return Path(given) if given else _real(default)

    def create(self) -> "Home":
        for folder in (self.root, self.cache, self.run, self.logs, self.said):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if self.root.stat().st_mode & 0o077:
            self.root.chmod(0o700)
        return self

    @property
    def config(self) -> Path:
        return self.root / "config.toml"

    @property
    def journal(self) -> Path:
        return self.root / "journal"

    @property
    def cache(self) -> Path:
        return self.root / "cache"

    @property
    def catalog(self) -> Path:
        return self.cache / "catalog.sqlite"

    @property
    def unwatched_catalog(self) -> Path:
        """Notes outside the watched folders that a command was pointed at."""
        return self.cache / "unwatched.sqlite"

    @property
    def checkpoint(self) -> Path:
        return self.cache / "state.checkpoint"

    @property
    def hosts(self) -> Path:
        """Our copies of what other hosts share."""
        return self.root / "hosts"

    @property
    def said(self) -> Path:
        """Notes of what final messages claimed with no run behind it."""
        return self.root / "said"

    @property
    def sealed(self) -> Path:
        """Sealed tests, and what they last printed."""
        return self.root / "sealed"

    @property
    def snapshots(self) -> Path:
        """What contracts began with and delivered, as far as the user's repositories lack it."""
        return self.root / "snapshots"

    @property
    def run(self) -> Path:
        return self.root / "run"

    @property
    def logs(self) -> Path:
        return self.root / "logs"

    def output_of(self, run: str) -> Path:
        return self.logs / "runs" / f"{run}.log"

    @property
    def bin(self) -> Path:
        """Holds only our launcher, so that it can go on a session's PATH."""
        return self.root / "bin"


def _real(path: str) -> Path:
    return Path(path).expanduser().resolve()
