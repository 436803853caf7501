"""Take the files of ``contract new --test FILE[=DEST]`` into our keeping."""

import posixpath
from pathlib import Path

from mesh.dialogs.caller import Caller
from mesh.workspace import Workspace
from mesh.workspace.acceptance import LARGEST, keep_test
from scanner.contracts.parse import is_inside
from scanner.errors import BadInput


def give_test(workspace: Workspace, caller: Caller, option: str, folder: Path) -> str:
    """Return the term that names our copy. ``folder`` is where a relative FILE lies."""
    name, _, destination = option.partition("=")
    source = (folder / Path(name).expanduser()).resolve()
    caller.require_own_file(source)
    if not destination:
        is_in_checkout = source.is_relative_to(caller.place.checkout)
        destination = (
            str(source.relative_to(caller.place.checkout)) if is_in_checkout else source.name
        )
    if destination.endswith("/"):
        destination += source.name
    destination = posixpath.normpath(destination)
    if not is_inside(destination):
        raise BadInput(f"{destination} is no path inside the receiver's project. Name one that is.")
    test = keep_test(workspace.home, destination, _text_of(source))
    return f"{test.path}={test.digest}"


def _text_of(source: Path) -> str:
    if not source.is_file():
        raise BadInput(f"there is no file {source}. Correct --test.")
    if source.stat().st_size > LARGEST:
        raise BadInput(f"{source} is over {LARGEST >> 20} MB. Give a smaller test.")
    try:
        return source.read_bytes().decode()
    except UnicodeDecodeError:
        raise BadInput(f"{source} isn't UTF-8. Save it as UTF-8.") from None
