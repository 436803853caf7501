"""Tell whether a project uses an extension, without importing it.

A sign may say yes in vain, which costs an import. It must never miss a use.
"""

import os
import re
from typing import TYPE_CHECKING

from mesh.embedder.extra import why_no_model
from mesh.events import Event, Prompted
from mesh.runtime.home import Home
from mesh.workspace import Workspace, deny_file
from scanner.hashing import short_hash
from scanner.journal.records import Grant, MemoryProposed

if TYPE_CHECKING:
    from mesh.hook_context import HookContext

MICA_MANIFESTS = ("mica.yaml", "memory/mica.yaml")
STORE_FOLDERS = (".agents/.engram", ".engram")

_MICA_ARCHIVE = r"(?i)[^.].*\.mica\..*\.json|mica_archive\.json"
_LAYER_KEY = (
    rb"(?im)(?:^|<!--|[|{,])(?:[ \t]|\xef\xbb\xbf|\xc2\xa0|[\"'])*+"
    rb"(?:slot|layer|authority|provenance|trust|premises|task|expiry)[\"' ]*:"
)
_HEAD_BYTES = 16_384


def never(*_: object) -> bool:
    return False


# Audit


def uses_audit(hook: "HookContext", _: Event) -> bool:
    """Say whether the session has presented a plan."""
    return "audit" in hook.session.extensions


# Drift


def uses_drift(hook: "HookContext", event: Event) -> bool:
    """Say whether prompts are scored, which takes the vector that recall makes of them."""
    if isinstance(event, Prompted):
        has_vectors = hook.found is not None and hook.found.vector is not None
    else:
        recall = hook.settings.recall
        has_vectors = recall.enabled and not why_no_model(recall)
    return has_vectors and hook.settings.drift.prompts


# Gate


def uses_gate(hook: "HookContext", _: Event) -> bool:
    """Say whether the checkout has a MICA package, or a denial that a removed one left behind."""
    root = hook.dialog.checkout
    if any(os.path.lexists(f"{root}/{name}") for name in MICA_MANIFESTS) or mica_archives(root):
        return True
    return root in deny_file.read(hook.workspace.home).get("gates", {})


def mica_archives(root: str) -> list[str]:
    """Return the names of the legacy archives in a checkout's ``memory/``."""
    try:
        names = os.listdir(f"{root}/memory")
    except OSError:
        return []
    return [name for name in names if "mica" in name.lower() and re.fullmatch(_MICA_ARCHIVE, name)]


# Layers


def uses_layers(hook: "HookContext", _: Event) -> bool:
    if policy_file(hook.workspace) or _has_grants(hook) or _tracks_outside_text(hook):
        return True
    recalled = [notice.file for notice in hook.told if notice.key.startswith("note:")]
    if any(may_declare_layer(file) for file in (*recalled, *hook.verified) if file):
        return True
    # The rules of a policy file that was removed have yet to be withdrawn.
    return any(pin["roots"] is None for pin in deny_file.read(hook.workspace.home).get("pins", ()))


def may_have_layer(workspace: Workspace, file: str) -> bool:
    granted = {grant.file for grant in _grants(workspace)}
    return may_declare_layer(file) or (bool(granted) and os.path.realpath(file) in granted)


def may_declare_layer(file: str) -> bool:
    """Look for a declaration's keys at the start of a file. Most notes have none."""
    try:
        descriptor = os.open(file, os.O_RDONLY | os.O_NONBLOCK)
        with open(descriptor, "rb", buffering=0) as stream:
            head = stream.read(_HEAD_BYTES) or b""
    except (OSError, ValueError):
        return False
    opens = head.lstrip(b"\xef\xbb\xbf \t\r\n").lower().startswith((b"---", b"<!--", b"slot"))
    return opens and re.search(_LAYER_KEY, head.replace(b"\r", b"\n")) is not None


def policy_file(workspace: Workspace) -> str | None:
    file = os.path.expanduser(workspace.settings.layers.policy)
    return os.path.realpath(file) if os.path.isfile(file) else None


def outside_text_file(home: Home, session: str) -> str:
    """Return the file that holds the outside text which a session has seen."""
    return f"{home.root}/run/outside/{short_hash(session, length=16)}.seen"


def _grants(workspace: Workspace) -> list[Grant]:
    return [one for one in workspace.state.extensions.of("layers") if isinstance(one, Grant)]


def _has_grants(hook: "HookContext") -> bool:
    return any(grant.project in (None, hook.dialog.project) for grant in _grants(hook.workspace))


def _tracks_outside_text(hook: "HookContext") -> bool:
    if hook.workspace.settings.layers.taint in ("ask", "deny"):
        return True
    return os.path.exists(outside_text_file(hook.workspace.home, hook.session.id))


# Approved memory


def uses_memory(hook: "HookContext", event: Event) -> bool:
    place = hook.dialog
    return has_candidates(hook, event) or has_store(hook.workspace, place.project, place.checkout)


def may_be_stored(_: Workspace, file: str) -> bool:
    return "/.engram/" in file


def has_candidates(hook: "HookContext", event: Event) -> bool:
    """Say whether a candidate was proposed in this project or session, or is named by a prompt."""
    if "memory" in hook.session.extensions:
        return True
    prompt = event.text.lower() if isinstance(event, Prompted) else ""
    for record in hook.workspace.state.extensions.of("memory"):
        if not isinstance(record, MemoryProposed):
            continue
        is_ours = record.project == hook.dialog.project or record.session == hook.session.id
        if is_ours or record.candidate in prompt:
            return True
    return False


def has_store(workspace: Workspace, project: str, checkout: str) -> bool:
    folders = [f"{home}/{name}" for home in {project, checkout} for name in STORE_FOLDERS]
    return any(map(os.path.isdir, [*folders, global_store_path(workspace)]))


def global_store_path(workspace: Workspace, otherwise: str | None = None) -> str:
    """Return where the store of all projects is. The user's choice goes before ``otherwise``."""
    chosen = workspace.settings.memory.global_path or os.environ.get("ENGRAM_GLOBAL_DIR")
    return os.path.join(workspace.home.root, os.path.expanduser(chosen or otherwise or "memory"))
