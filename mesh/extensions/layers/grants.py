"""The layers that the person and the verifier have granted, as the journal holds them."""

from collections.abc import Iterable
from functools import lru_cache

from mesh.extensions.common.governed_files import Page, digest_of, read_page
from mesh.extensions.layers.declarations import declaration_of
from mesh.extensions.layers.state import layers_in
from mesh.registry.signs import policy_file
from mesh.workspace import Workspace
from scanner.journal.records import Grant, GrantWithdrawn
from scanner.text.secrets import mask


def grant_of(workspace: Workspace, file: str) -> Grant | None:
    return layers_in(workspace).grants.get(file)


def grants_in(workspace: Workspace, project: str | None) -> list[Grant]:
    """Return those that hold in ``project`` or, without one, those of all projects."""
    grants = layers_in(workspace).grants.values()
    return [grant for grant in grants if not project or grant.project in (None, project)]


def grants_of(workspace: Workspace, project: str | None, layer: int) -> list[Grant]:
    return [grant for grant in grants_in(workspace, project) if grant.layer == layer]


def rules_text(pin: Grant) -> str:
    """Return layer 1 for a model to read: the text, then what the hook will deny."""
    denied = ", ".join(f"`{rule}`" for rule in (*pin.commands, *pin.paths))
    return f"{pin.text}\n\nDenied: {denied}".strip() if denied else pin.text


def pins_of(workspace: Workspace, project: str | None) -> list[Grant]:
    managed = policy(workspace)
    pins = grants_of(workspace, project, 1)
    return [managed, *(pin for pin in pins if pin.file != managed.file)] if managed else pins


def against_pins(text: str, pins: Iterable[Grant]) -> str | None:
    from mesh.extensions.layers.beliefs import contradiction

    for pin in pins:
        if clash := contradiction(pin.text, text):
            return f'layer 1 says otherwise in {pin.file}: "{clash[0]}"'
    return None


def uses_layers(workspace: Workspace, project: str) -> bool:
    return bool(grants_in(workspace, project)) or policy(workspace) is not None


def policy(workspace: Workspace) -> Grant | None:
    """Return the managed file's layer, if it asks for layer 1."""
    file = policy_file(workspace)
    page = read_page(file) if file else None
    return _managed(page) if page else None


def pinning(page: Page, project: str | None, by: str = "person") -> Grant:
    said = declaration_of(page)
    rules = (said.commands, said.paths)
    return Grant(page.file, 1, by, page.plain_digest, project, mask(said.body), *rules)


def approval(page: Page, project: str | None) -> Grant:
    return Grant(page.file, 2, "person", checksum_of(page), project)


def withdrawal(file: str) -> GrantWithdrawn:
    return GrantWithdrawn(file, None)


@lru_cache(maxsize=1024)
def checksum_of(page: Page) -> str:
    """Hash what a note asserts.

    The client rewrites frontmatter, so only the body and the declared claims count.
    """
    from mesh.extensions.layers.beliefs import checksum

    said = declaration_of(page)
    return digest_of(checksum(said.body) + said.claims)


@lru_cache(maxsize=1)
def _managed(page: Page) -> Grant | None:
    return pinning(page, None, "policy") if declaration_of(page).layer == 1 else None
