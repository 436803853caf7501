"""Linux's sandbox: bubblewrap starts from an empty file system, and mounts the view on it."""

import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from verify.run.sandbox.view import NoSandbox, View

_ISOLATION = ("--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL")
# Where clients look for a local database when they are told no host.
_DATABASE_SOCKETS = ("/run/postgresql", "/run/mysqld", "/run/redis")
_APPARMOR_SWITCH = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
_CONTAINER_MARKS = ("/.dockerenv", "/run/.containerenv")

Mount = tuple[Path, tuple[str, ...]]
"""A place in the sandbox, and the arguments that put something there."""


@dataclass(frozen=True, slots=True)
class Bubblewrap:
    program: str
    name: str = "bubblewrap"

    def prepare(self, view: View) -> None:
        """Do nothing, since mounts need nothing in the room."""

    def variables(self, view: View) -> dict[str, str]:
        return {}

    def around(self, view: View, argv: list[str]) -> list[str]:
        mounts = [_read_only(folder) for folder in view.shown]
        mounts += [_masked(path) for path in view.hidden]
        for place, folder in {view.room: view.room, **view.stand_ins}.items():
            mounts.append((place, ("--bind", str(folder), str(place))))
        command = [self.program, *_ISOLATION, "--dev", "/dev", "--proc", "/proc"]
        if view.network:
            command.append("--share-net")
            mounts += _for_network()
        for _, arguments in sorted(mounts, key=lambda mount: len(mount[0].parts)):
            command += arguments
        return [*command, "--remount-ro", "/", "--chdir", "/", "--", *argv]


def find(environ: Mapping[str, str], checkout: Path | None) -> Bubblewrap:
    """Find ``bwrap`` on ``PATH`` outside ``checkout``, or raise `NoSandbox`."""
    folders = [
        folder
        for folder in environ.get("PATH", os.defpath).split(os.pathsep)
        if os.path.isabs(folder) and not (checkout and Path(folder).is_relative_to(checkout))
    ]
    program = shutil.which("bwrap", path=os.pathsep.join(folders))
    if program is None:
        fix = "Install it (`sudo apt install bubblewrap`, or the same name in dnf or conda-forge)"
        raise NoSandbox("bubblewrap isn't installed", fix)
    return Bubblewrap(program)


def how_to_mend(sandbox: Bubblewrap) -> str:
    """Say what lets bubblewrap make its namespaces on this system."""
    if any(map(os.path.exists, _CONTAINER_MARKS)):
        return (
            "Start this container with `--security-opt seccomp=unconfined --security-opt "
            "apparmor=unconfined --security-opt systempaths=unconfined`"
        )
    with suppress(OSError):
        if _APPARMOR_SWITCH.read_bytes().strip() == b"1":
            profile = (
                f"abi <abi/4.0>, profile bwrap {sandbox.program} flags=(unconfined) {{ userns, }}"
            )
            return (
                f"Let AppArmor allow it: `echo '{profile}' | sudo tee /etc/apparmor.d/bwrap && "
                "sudo apparmor_parser -r /etc/apparmor.d/bwrap`"
            )
    return (
        "Allow user namespaces: `sudo sysctl user.max_user_namespaces=15000`, and on Debian "
        "`kernel.unprivileged_userns_clone=1`"
    )


def _for_network() -> Iterator[Mount]:
    # On many systems this is a link into /run.
    resolver = Path("/etc/resolv.conf").resolve()
    if resolver.exists() and not resolver.is_relative_to("/etc"):
        yield _read_only(resolver)
    for folder in filter(os.path.isdir, _DATABASE_SOCKETS):
        for place in (folder, f"/var{folder}"):
            yield Path(place), ("--ro-bind", folder, place)


def _read_only(path: Path) -> Mount:
    return path, ("--ro-bind", str(path), str(path))


def _masked(path: Path) -> Mount:
    if path.is_dir():
        return path, ("--tmpfs", str(path))
    return path, ("--ro-bind", os.devnull, str(path))
