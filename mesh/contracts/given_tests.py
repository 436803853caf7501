"""Take the files of ``--test FILE[=DEST]`` and ``--sealed FILE[=DEST]`` into our keeping."""

import os
import posixpath
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from mesh.dialogs.caller import Caller
from mesh.workspace import Workspace
from mesh.workspace.acceptance import LARGEST, keep_test
from mesh.workspace.sealed import SealedTest, keep_sealed
from scanner.contracts.parse import is_inside
from scanner.dialogs.directory import Dialog
from scanner.errors import BadInput
from scanner.git import GitError, git
from scanner.text.utf8 import require_utf8


def give_test(workspace: Workspace, caller: Caller, option: str, folder: Path) -> str:
    """Return the term that names our copy. ``folder`` is where a relative FILE lies."""
    source, destination = _paths_of(caller, option, folder, "--test")
    test = keep_test(workspace.home, destination, _text_of(source, "--test"))
    return f"{test.path}={test.digest}"


def seal_test(
    workspace: Workspace, caller: Caller, option: str, folder: Path, receivers: Sequence[Dialog]
) -> str:
    """Return the id of our copy, or refuse a file that the receiver can see already."""
    source, destination = _paths_of(caller, option, folder, "--sealed")
    text = _text_of(source, "--sealed")
    if _is_tracked(source):
        raise BadInput(f"Git tracks {source}, so the receiver can read it. Seal an untracked file.")
    for receiver in receivers:
        if receiver.host:
            raise BadInput(f"{receiver.name} is on another host, and sealed tests don't travel.")
        if source.is_relative_to(receiver.checkout):
            raise BadInput(
                f"{source} lies in {receiver.name}'s own checkout. Move it out, and give its "
                "place there as FILE=DEST."
            )
    require_utf8(str(source))
    return keep_sealed(workspace.home, SealedTest(destination, str(source), text))


def _paths_of(caller: Caller, option: str, folder: Path, flag: str) -> tuple[Path, str]:
    name, _, destination = option.partition("=")
    if "\0" in option:
        raise BadInput(f"a path can't hold a NUL. Correct {flag}.")
    source = Path(os.path.realpath(folder / os.path.expanduser(name)))
    caller.require_own_file(source)
    if not destination:
        is_in_checkout = source.is_relative_to(caller.place.checkout)
        destination = (
            str(source.relative_to(caller.place.checkout)) if is_in_checkout else source.name
        )
    if destination.endswith("/"):
        destination += source.name
    destination = posixpath.normpath(destination)
    require_utf8(destination)
    if not is_inside(destination):
        raise BadInput(f"{destination} is no path inside the receiver's project. Name one that is.")
    return source, destination


def _is_tracked(source: Path) -> bool:
    with suppress(GitError):
        return bool(git(source.parent, os.environ, "ls-files", "--", f":(literal){source.name}"))
    return False


def _text_of(source: Path, flag: str) -> str:
    if not os.path.isfile(source):
        raise BadInput(f"there is no file {source}. Correct {flag}.")
    if source.stat().st_size > LARGEST:
        raise BadInput(f"{source} is over {LARGEST >> 20} MB. Give a smaller test.")
    try:
        return source.read_bytes().decode()
    except OSError as error:
        raise BadInput(f"can't read {source}: {error.strerror}. Correct {flag}.") from None
    except UnicodeDecodeError:
        raise BadInput(f"{source} isn't UTF-8. Save it as UTF-8.") from None
