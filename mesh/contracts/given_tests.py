"""Take the files of ``contract new --test FILE[=DEST]`` into our keeping."""

import os
import posixpath
from pathlib import Path

from mesh.dialogs.caller import Caller
from mesh.workspace import Workspace
from mesh.workspace.acceptance import LARGEST, keep_test
from scanner.contracts.parse import is_inside
from scanner.errors import BadInput
from scanner.text.utf8 import require_utf8


def give_test(workspace: Workspace, caller: Caller, option: str, folder: Path) -> str:
    """Return the term that names our copy. ``folder`` is where a relative FILE lies."""
    name, _, destination = option.partition("=")
    if "\0" in option:
        raise BadInput("a path can't hold a NUL. Correct --test.")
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
    test = keep_test(workspace.home, destination, _text_of(source))
    return f"{test.path}={test.digest}"


def _text_of(source: Path) -> str:
    if not os.path.isfile(source):
        raise BadInput(f"there is no file {source}. Correct --test.")
    if source.stat().st_size > LARGEST:
        raise BadInput(f"{source} is over {LARGEST >> 20} MB. Give a smaller test.")
    try:
        return source.read_bytes().decode()
    except OSError as error:
        raise BadInput(f"can't read {source}: {error.strerror}. Correct --test.") from None
    except UnicodeDecodeError:
        raise BadInput(f"{source} isn't UTF-8. Save it as UTF-8.") from None
