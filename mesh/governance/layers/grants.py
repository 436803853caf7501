"""The layers that the person and the verifier have granted, as the journal holds them."""

import os
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from functools import lru_cache

from mesh.governance.governed_files import Page, digest_of, read_page
from mesh.governance.layers.declarations import declaration_of
from mesh.governance.ledger import latest
from mesh.workspace import Workspace
from scanner.journal.log import Record, build
from scanner.text.secrets import mask


@dataclass(frozen=True, slots=True)
class Grant:
    file: str
    layer: int
    by: str
    """One of person, policy, run, screening and taint."""
    checksum: str
    project: str | None = None
    """Nothing for a file that holds in every project."""
    text: str = ""
    """Layer 1 as it was pinned, which stands whatever happens to the file."""
    commands: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    premises: dict[str, str] = field(default_factory=dict, hash=False)
    """The files that it builds on, with their checksums at the time."""
    sources: dict[str, str] = field(default_factory=dict, hash=False)
    claims: tuple[str, ...] = ()
    checkout: str | None = None
    """Set when the fact names no source, and so rests on the tree that its run saw."""

    @property
    def spelled(self) -> str:
        """Layer 1 for a model to read: the text, then what the hook will deny."""
        denied = ", ".join(f"`{rule}`" for rule in (*self.commands, *self.paths))
        return f"{self.text}\n\nDenied: {denied}".strip() if denied else self.text

    def record(self) -> Record:
        return {"kind": "layer", **asdict(self)}


def granted(workspace: Workspace) -> dict[str, Record]:
    """Return the last word on each file, which may be that its layer was withdrawn."""
    return latest(workspace, "layer", "file")


def grant_of(workspace: Workspace, file: str) -> Grant | None:
    record = granted(workspace).get(file)
    return build(Grant, record) if record and record.get("layer") else None


def grants_of(workspace: Workspace, project: str | None, layer: int) -> list[Grant]:
    """Return those that hold in ``project`` or, without one, those of all projects."""
    return [
        build(Grant, record)
        for record in granted(workspace).values()
        if record.get("layer") == layer and (not project or record["project"] in (None, project))
    ]


def pins_of(workspace: Workspace, project: str | None) -> list[Grant]:
    managed = policy(workspace)
    pins = grants_of(workspace, project, 1)
    return [managed, *(pin for pin in pins if pin.file != managed.file)] if managed else pins


def against_pins(text: str, pins: Iterable[Grant]) -> str | None:
    from mesh.governance.beliefs import contradiction

    for pin in pins:
        if clash := contradiction(pin.text, text):
            return f'layer 1 says otherwise in {pin.file}: "{clash[0]}"'
    return None


def uses_layers(workspace: Workspace, project: str) -> bool:
    records = granted(workspace).values()
    is_granted = any(r.get("layer") and r["project"] in (None, project) for r in records)
    return is_granted or policy(workspace) is not None


def policy(workspace: Workspace) -> Grant | None:
    """Return the managed file's layer, if it asks for layer 1."""
    file = policy_file(workspace)
    page = read_page(file) if file else None
    return _managed(page) if page else None


def policy_file(workspace: Workspace) -> str | None:
    file = os.path.expanduser(workspace.settings.layers.policy)
    return os.path.realpath(file) if os.path.isfile(file) else None


def pinning(page: Page, project: str | None, by: str = "person") -> Grant:
    said = declaration_of(page)
    rules = (said.commands, said.paths)
    return Grant(page.file, 1, by, page.plain_digest, project, mask(said.body), *rules)


def approval(page: Page, project: str | None) -> Record:
    return Grant(page.file, 2, "person", checksum_of(page), project).record()


def withdrawal(file: str) -> Record:
    return {"kind": "layer", "file": file, "layer": None}


@lru_cache(maxsize=1024)
def checksum_of(page: Page) -> str:
    """The client rewrites frontmatter, so only the body and the declared claims count."""
    from mesh.governance.beliefs import checksum

    said = declaration_of(page)
    return digest_of(checksum(said.body) + said.claims)


@lru_cache(maxsize=1)
def _managed(page: Page) -> Grant | None:
    return pinning(page, None, "policy") if declaration_of(page).layer == 1 else None
