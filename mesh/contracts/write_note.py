"""Write our own notes, each a new file in the writer's memory folder."""

import hashlib
import os
from pathlib import Path
from typing import Any

from mesh.dialogs.caller import Caller
from mesh.reconcile import reconcile
from mesh.workspace import Workspace, now
from scanner.dialogs.directory import Dialog
from scanner.errors import BadInput
from scanner.files import write_atomically
from scanner.journal import records
from scanner.text.secrets import mask
from scanner.text.utf8 import as_utf8, require_utf8


def write_note(
    workspace: Workspace,
    caller: Caller,
    stem: str,
    fields: dict[str, Any],
    body: str,
    dialog: Dialog | None = None,
    folder: Path | None = None,
    work: records.BranchWork | None = None,
) -> Path:
    import yaml

    if folder is None:
        dialog = dialog or caller.dialog(workspace)
        folder = Path(dialog.memory[0])
    path = folder / f"{stem}_{now():%Y%m%d_%H%M%S}_{os.urandom(2).hex()}.md"
    header = yaml.safe_dump(_storable(fields), sort_keys=False, allow_unicode=True, width=1 << 30)
    text = f"---\n{header}---\n\n{_storable(body).strip()}\n"
    data, limits = text.encode(), workspace.settings.limits
    if len(data) > limits.note_bytes or len(header.encode()) > limits.frontmatter_bytes:
        raise BadInput("that text is too long for a note. Put it in a file and name the file.")
    with workspace.lock():
        workspace.record(
            records.Writer(
                file=str(path),
                digest=hashlib.sha256(data).hexdigest(),
                dialog=dialog.id if dialog else None,
                session=caller.session.id if caller.session else None,
                person=caller.is_person,
                work=work,
            )
        )
        write_atomically(path, text, 0o666)
        workspace.read([str(path)])
        reconcile(workspace, now())
    return path


def require_text(text: str, what: str) -> str:
    if not text.strip():
        raise BadInput(f"the {what} is empty. Say what it is.")
    require_utf8(text)
    return text.strip()


def _storable(value: Any) -> Any:
    """Return ``value`` with its secrets masked, and nothing that we couldn't read back."""
    if isinstance(value, dict):
        return {key: _storable(item) for key, item in value.items() if item is not None}
    if isinstance(value, list):
        return [_storable(item) for item in value]
    return mask(as_utf8(value)) if isinstance(value, str) else value
