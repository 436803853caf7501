"""The transport: one branch for each host, read and written through a throwaway repository."""

import contextlib
import io
import os
import re
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path

from scanner.errors import MeshError
from scanner.git import GitError, run_git
from scanner.text.secrets import mask

_BRANCHES = "refs/heads/dialog-mesh/"
_SECONDS = 120
_HASHES = {40: "sha1", 64: "sha256"}
"""By the length of a commit's id."""
_ELSEWHERE = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_COMMON_DIR",
)


class Repository:
    def __init__(self, folder: Path, url: str) -> None:
        self._folder, self._url = folder, url
        self._hashes = list(_HASHES.values())
        """Those that the remote may use. One without a commit doesn't tell."""

    def tips(self) -> dict[str, str]:
        """Return each host's latest commit."""
        listing = self._git("ls-remote", "--", self._url).decode(errors="replace")
        if listing:
            self._hashes = [_HASHES[len(listing.split()[0])]]
        found = re.findall(rf"(?m)^(\w+)\t{_BRANCHES}([a-z0-9][a-z0-9-]{{0,63}})$", listing)
        return {host: commit for commit, host in found}

    def fetch(self, hosts: list[str]) -> None:
        self._create(self._hashes[0])
        if hosts:
            refs = [f"{_BRANCHES}{host}:{_BRANCHES}{host}" for host in hosts]
            self._git("fetch", "--quiet", "--no-tags", "--depth=1", "--", self._url, *refs)

    def sizes(self, host: str) -> dict[str, tuple[str, int]]:
        """Return the object and size of each plain file on a fetched branch."""
        listing = os.fsdecode(self._git("ls-tree", "-r", "-l", "-z", _BRANCHES + host))
        rows = re.findall(r"100\d{3} blob (\w+) +(\d+)\t([^\0]+)\0", listing)
        return {path: (blob, int(size)) for blob, size, path in rows}

    def read(self, blobs: Mapping[str, str]) -> dict[str, bytes]:
        wanted = "".join(f"{blob}\n" for blob in blobs.values()).encode()
        stream, contents = io.BytesIO(self._git("cat-file", "--batch", stdin=wanted)), {}
        for path in blobs:
            contents[path] = stream.read(int(stream.readline().split()[2]) + 1)[:-1]
        return contents

    def publish(self, host: str, files: Mapping[str, bytes], parent: str | None) -> str:
        """Make the host's branch hold exactly ``files``, and return its commit."""
        try:
            return self._publish(host, files, parent)
        except MeshError:
            for other in self._hashes[1:]:
                shutil.rmtree(self._folder)
                self._create(other)
                with contextlib.suppress(MeshError):
                    return self._publish(host, files, parent)
            raise

    def _create(self, hashing: str) -> None:
        self._folder.mkdir(exist_ok=True)
        self._git("init", "--quiet", "--bare", "--template=", f"--object-format={hashing}")

    def _publish(self, host: str, files: Mapping[str, bytes], parent: str | None) -> str:
        branch = _BRANCHES + host
        head = f"commit {branch}\ncommitter {host} <> now\ndata 4\nSync\n"
        script = [(head + (f"from {parent}\ndeleteall\n" if parent else "")).encode()]
        for path, data in files.items():
            name = re.sub(rb'["\\\n]', lambda m: b"\\%03o" % m[0][0], os.fsencode(path))
            script.append(b'M 644 inline "%s"\ndata %d\n%s\n' % (name, len(data), data))
        self._git("fast-import", "--quiet", "--date-format=now", stdin=b"".join(script))
        if parent and not self._git("diff-tree", parent, branch):
            return parent
        self._git("push", "--quiet", "--", self._url, f"{branch}:{branch}")
        return self._git("rev-parse", branch).decode().strip()

    def _git(self, *arguments: str, stdin: bytes = b"") -> bytes:
        environ = {name: value for name, value in os.environ.items() if name not in _ELSEWHERE}
        environ["GIT_DIR"] = str(self._folder)
        try:
            return run_git(self._folder, environ, *arguments, stdin=stdin, seconds=_SECONDS)
        except GitError as error:
            cause = error.cause.rstrip(".")
            advice = "Check the URL, and that git reaches it without a prompt."
            raise MeshError(mask(f"can't sync with {self._url}: {cause}. {advice}")) from None


@contextlib.contextmanager
def repository(scratch: Path, url: str) -> Iterator[Repository]:
    """Make a temporary repository for one sync.

    Nothing is kept between syncs, so a killed one leaves nothing to repair.
    """
    scratch.mkdir(parents=True, exist_ok=True)
    folder = Path(tempfile.mkdtemp(dir=scratch))
    try:
        yield Repository(folder, url)
    finally:
        shutil.rmtree(folder, ignore_errors=True)
