"""Where our state and the client's configuration are."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, slots=True)
class Home:
    root: Path
    claude: Path
    """The client's configuration folder."""

    @classmethod
    def locate(cls, environ: Mapping[str, str] = os.environ) -> "Home":
        root = environ.get("MESH_HOME")
        if not root:
            from platformdirs import user_state_dir

            root = user_state_dir("dialog-mesh")
        claude = environ.get("CLAUDE_CONFIG_DIR") or "~/.claude"
        return cls(Path(root).expanduser().resolve(), Path(claude).expanduser().resolve())

    def create(self) -> "Home":
        for folder in (self.root, self.cache, self.run, self.logs):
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
    def hosts(self) -> Path:
        """Our copies of what other hosts share."""
        return self.root / "hosts"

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
