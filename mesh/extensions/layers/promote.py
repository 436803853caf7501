"""Raise or lower a file's layer. Only the person or a passing run raises one."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from mesh.dialogs.caller import Caller
from mesh.extensions.common.governed_files import Page, fingerprint_of, read_page
from mesh.extensions.layers import grants
from mesh.extensions.layers.declarations import declaration_of
from mesh.extensions.layers.grants import checksum_of
from mesh.extensions.layers.guards import injection
from mesh.extensions.layers.rules import publish
from mesh.extensions.layers.slots import Slot, Slots
from mesh.verifier.claim_status import standing
from mesh.verifier.claim_targets import choose
from mesh.verifier.note_claims import NoteClaim, claims_in
from mesh.verifier.trees import Trees
from mesh.workspace import Workspace
from scanner.dialogs.checkouts import Place, locate
from scanner.errors import BadInput, MeshError
from scanner.journal.records import Grant
from scanner.proofs import Verdict


class Refused(MeshError):
    """The file was examined, and doesn't merit the layer."""

    code = "refused"
    exit_status = 1


class Unproven(Refused):
    code = "unverifiable"
    exit_status = 3


def pin(workspace: Workspace, caller: Caller, name: str, everywhere: bool = False) -> Grant:
    caller.require_person("pin a file as layer 1")
    page = _page(name)
    project = None if everywhere else _place(workspace, caller, page.file).project
    grant = grants.pinning(page, project)
    workspace.record(grant)
    publish(workspace)
    return grant


def promote(workspace: Workspace, caller: Caller, name: str) -> Slot:
    """Raise the file by one layer: from 4 to 3, or from 3 to 2."""
    page = _page(name)
    place = _place(workspace, caller, page.file)
    slots = _slots(workspace, place)
    slot = slots.alone(page.file)
    if slot.layer == 1:
        raise BadInput(f"{page.file} is pinned as layer 1, which is the highest.")
    if slot.layer == 4:
        caller.require_person("promote outside text")
        _screen(page)
        workspace.record(Grant(page.file, 3, "screening", checksum_of(page), place.project))
    elif slot.layer == 3:
        grant = _vetted(page, place, slots)
        workspace.record(_attested(workspace, caller, grant, place))
    return _slots(workspace, place).of(page.file)


def demote(workspace: Workspace, caller: Caller, name: str) -> Slot:
    """Withdraw a pin or an attestation; a file with neither goes to layer 4."""
    caller.require_person("lower a file's layer")
    file = os.path.realpath(name)
    grant, place = grants.grant_of(workspace, file), _place(workspace, caller, file)
    if (managed := grants.policy(workspace)) and managed.file == file:
        raise BadInput(f"{file} is the managed policy. Whoever deploys it can change it.")
    if grant and grant.layer <= 2:
        workspace.record(grants.withdrawal(file))
    elif os.path.isfile(file):
        workspace.record(Grant(file, 4, "person", "", place.project))
    else:
        raise BadInput(f"{name} is no file. `mesh layers list` shows them.")
    publish(workspace)
    return _slots(workspace, place).of(file)


def attest_if_proven(workspace: Workspace, file: str, trees: Trees) -> None:
    """Grant layer 2 if the note's claims all hold today. Nothing is run."""
    note = workspace.note_in_full(file)
    claims = claims_in(workspace, note) if note else []
    page, place = read_page(os.path.realpath(file)), claims[0].place if claims else None
    if not (page and place):
        return
    slots = Slots(workspace, place.project, place.checkout, trees)
    if slots.of(page.file).state != "requested":
        return
    if all(standing(workspace, filed, trees).verdict is Verdict.VERIFIED for filed in claims):
        try:
            grant = _vetted(page, place, slots)
        except Refused:
            return
        workspace.record(_by_run(grant, claims, place))


def _vetted(page: Page, place: Place, slots: Slots) -> Grant:
    """Return the grant that the person would give, unless something forbids layer 2."""
    _screen(page)
    if clash := slots.overruling(page.file, 2):
        raise Refused(f"{page.file} can't be a fact: {clash}. Fix one of them.")
    said, checksum = declaration_of(page), checksum_of(page)
    premises = dict(_premise(page.file, name, slots) for name in said.premises)
    files = [name for name in said.sources if not re.match(r"\w+://", name)]
    sources = dict(_source(page.file, name, slots) for name in files)
    return Grant(
        page.file, 2, "person", checksum, place.project, premises=premises, sources=sources
    )


def _attested(workspace: Workspace, caller: Caller, grant: Grant, place: Place) -> Grant:
    from mesh.verifier.execute import verify_claims

    claims, problems = choose(workspace, caller, [grant.file])
    earlier = grants.grant_of(workspace, grant.file)
    if problems:
        raise BadInput(str(problems[0]))
    if not claims:
        caller.require_person("approve a fact that has no claim for the verifier to run")
        return grant
    if earlier and earlier.checksum != grant.checksum and earlier.layer == 2:
        caller.require_person("amend a fact")
    if clash := not caller.is_person and _slots(workspace, place).overruling(grant.file, 3):
        raise Refused(f"{grant.file} can't be a fact: {clash}. The person must choose.")
    for filed, judgement in verify_claims(workspace, claims, caller):
        if judgement.verdict is not Verdict.VERIFIED:
            fault = Unproven if judgement.verdict is Verdict.UNVERIFIABLE else Refused
            said = f'"{filed.claim.text}" is {judgement.verdict}: {judgement.reason}'
            raise fault(f"{grant.file} stays in layer 3. {said}")
    return _by_run(grant, claims, claims[0].place or place)


def _by_run(grant: Grant, claims: Sequence[NoteClaim], place: Place) -> Grant:
    rests_on_tree = not grant.sources and not any(filed.claim.commit for filed in claims)
    checkout = place.checkout if rests_on_tree else None
    return replace(grant, by="run", claims=tuple(filed.id for filed in claims), checkout=checkout)


def _screen(page: Page) -> None:
    if reason := injection(page.text):
        raise Refused(f"{page.file} fails the screening: {reason}. Remove that passage.")


def _premise(file: str, name: str, slots: Slots) -> tuple[str, str]:
    page = read_page(slots.resolve(file, name) or "")
    if not page:
        raise Refused(f'{file} builds on "{name}", which is no file. Fix the name.')
    if (slot := slots.of(page.file)).layer > 2:
        raise Refused(f"{file} builds on {page.file} ({slot.state}). Promote that first.")
    return page.file, checksum_of(page)


def _source(file: str, name: str, slots: Slots) -> tuple[str, str]:
    source = slots.resolve(file, re.sub(r":\d+(?:-\d+)?$", "", name))
    if not (source and (digest := fingerprint_of(source))):
        raise Refused(f'{file} has the source "{name}", which is no file or URL. Fix the name.')
    return source, digest


def _page(name: str) -> Page:
    page = read_page(os.path.realpath(name)) if os.path.isfile(name) else None
    if not page:
        raise BadInput(f"{name} is no file. `mesh layers list` shows them.")
    if fault := declaration_of(page).fault:
        raise BadInput(str(fault))
    return page


def _place(workspace: Workspace, caller: Caller, file: str) -> Place:
    """Return the project in which a grant for ``file`` holds.

    A file holds in the project that owns it, else in the caller's.
    """
    note, own = workspace.catalog.note(file), locate(Path(file).parent)
    if owner := note and workspace.state.author(note.file, note.folder):
        return Place(owner.checkout, owner.project)
    is_known = bool(workspace.state.directory.of_project(own.project))
    return own if own.is_git and (is_known or not caller.place.is_git) else caller.place


def _slots(workspace: Workspace, place: Place) -> Slots:
    return Slots(workspace, place.project, place.checkout, Trees(workspace))
