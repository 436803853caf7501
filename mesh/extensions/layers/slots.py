"""The layer that a file has today, and why. Nothing is stored: a lapse can be undone."""

import os
from dataclasses import dataclass, replace
from functools import cached_property

from mesh.extensions.common.governed_files import fingerprint_of, read_page
from mesh.extensions.layers.declarations import Declaration, declaration_in, declaration_of
from mesh.extensions.layers.grants import checksum_of, grant_of, grants_of, pins_of
from mesh.runtime.sessions import live_sessions
from mesh.verifier.trees import Trees
from mesh.workspace import Workspace
from scanner.journal.records import Grant
from scanner.proofs import Verdict

_DEEPEST_PREMISE = 100
_STANDING = ("attested", "hypothesis", "requested")
_NEEDED = {
    1: "layer 1 needs the person's `mesh layers pin`",
    2: "layer 2 needs a passing run or the person's `mesh layers promote`",
}


@dataclass(frozen=True, slots=True)
class Slot:
    file: str
    layer: int
    declared_layer: int | None
    state: str
    reason: str | None = None


class Slots:
    """Judges the files of one project, each once."""

    def __init__(self, workspace: Workspace, project: str, checkout: str, trees: Trees) -> None:
        self._workspace, self._trees = workspace, trees
        self._project, self._checkout = project, checkout
        self._pins = {pin.file: pin for pin in pins_of(workspace, project)}
        self._known: dict[str, Slot] = {}
        self._open: list[str] = []

    def of(self, file: str) -> Slot:
        """Judge ``file`` against the layers above it. ``file`` is a real path."""
        slot = self.alone(file)
        clash = self.overruling(file, slot.layer) if slot.state in _STANDING else None
        return Slot(file, 3, slot.declared_layer, "overridden", clash) if clash else slot

    def alone(self, file: str) -> Slot:
        """Judge ``file`` without comparing it with the layers above."""
        if file in self._open or len(self._open) > _DEEPEST_PREMISE:
            return Slot(file, 3, None, "hypothesis")
        if file not in self._known:
            self._open.append(file)
            self._known[file] = self._judge(file, declaration_in(file))
            self._open.pop()
        return self._known[file]

    def overruling(self, file: str, layer: int) -> str | None:
        """Say which sentence of a layer above ``layer`` contradicts ``file``."""
        above = [self._rules, self._facts] if layer > 2 else [self._rules]
        for number, (texts, whole) in enumerate(above, 1):
            if whole and (clash := _contradiction(whole, file)):
                held, said = clash
                source = next((name for name, text in texts.items() if held in text), "a file")
                return f'it says "{said}", but layer {number} says "{held}" in {source}'
        return None

    def resolve(self, file: str, name: str) -> str | None:
        """Find a premise or a source: beside the note that names it, else in the checkout."""
        name = os.path.expanduser(name.strip("[]").partition("#")[0].replace("\\", "/"))
        folders = (os.path.dirname(file), self._checkout)
        paths = (os.path.join(folder, name + end) for folder in folders for end in ("", ".md"))
        return next((os.path.realpath(path) for path in paths if os.path.isfile(path)), None)

    @cached_property
    def _rules(self) -> tuple[dict[str, str], str]:
        """Layer 1 by file, and as one text, so that a note is compared with it only once."""
        texts = {file: pin.text for file, pin in self._pins.items()}
        return texts, "\n".join(texts.values())

    @cached_property
    def _facts(self) -> tuple[dict[str, str], str]:
        files = (grant.file for grant in grants_of(self._workspace, self._project, 2))
        standing = (f for f in files if self.alone(f).layer == 2 and not self.overruling(f, 2))
        texts = {file: body_of(file) for file in standing}
        return texts, "\n".join(texts.values())

    def _judge(self, file: str, said: Declaration) -> Slot:
        grant = self._pins.get(file) or grant_of(self._workspace, file)
        slot = Slot(file, 3, said.layer, "hypothesis")
        if grant and grant.layer == 1:
            return _pinned(slot, grant)
        if grant and grant.layer == 2:
            return self._attested(slot, grant)
        if is_outside(grant, file, said):
            return replace(slot, layer=4, state="quarantined")
        if said.fault:
            return replace(slot, state="unreadable", reason=str(said.fault))
        if reason := self._ended_task(file, said) or self._fallen_premise(file, said):
            return replace(slot, state="lapsed", reason=reason)
        if said.layer in _NEEDED:
            return replace(slot, state="requested", reason=_NEEDED[said.layer])
        return slot

    def _attested(self, slot: Slot, grant: Grant) -> Slot:
        page = read_page(slot.file)
        if not page:
            return replace(slot, state="lapsed", reason="the file is gone")
        if checksum_of(page) != grant.checksum:
            reason = "belief drift: it has changed with no verification since it was attested"
            return replace(slot, state="drifted", reason=reason)
        if lost := self._lost_ground(grant) or self._lost_proof(grant):
            return replace(slot, state="lapsed", reason=lost)
        return replace(slot, layer=2, state="attested")

    def _lost_ground(self, grant: Grant) -> str | None:
        for source, digest in grant.sources.items():
            if fingerprint_of(source) != digest:
                return f"its source {source} has changed or is gone"
        for premise, checksum in grant.premises.items():
            page = read_page(premise)
            if not page or checksum_of(page) != checksum or not self._is_attested(premise):
                return f"its premise {premise} no longer stands as it did"
        return None

    def _is_attested(self, file: str) -> bool:
        layer = self.alone(file).layer
        return layer == 1 or (layer == 2 and not self.overruling(file, 2))

    def _lost_proof(self, grant: Grant) -> str | None:
        evidence = self._workspace.state.evidence
        for claim in grant.claims:
            runs = evidence.runs_of(claim)
            if not runs or evidence.checks[claim].verdict is not Verdict.VERIFIED:
                return f"its claim {claim} didn't pass when it was last run"
            if grant.checkout and runs[-1].tree != self._trees.of(grant.checkout):
                return f"the files have changed since its run. `mesh verify {grant.file}` renews it"
        return None

    def _ended_task(self, file: str, said: Declaration) -> str | None:
        state = self._workspace.state
        if not said.expires_with_task:
            return None
        if contract := state.contract((said.task or "").lower()):
            return None if contract.is_open else f"its task {contract.id} is {contract.status}"
        writer = state.writers.get(file)
        if said.task or not (writer and writer.session) or writer.session in self._sessions:
            return None
        return "the session that wrote it has ended"

    @cached_property
    def _sessions(self) -> set[str]:
        return {session.id for session in live_sessions(self._workspace.home)}

    def _fallen_premise(self, file: str, said: Declaration) -> str | None:
        for premise in filter(None, (self.resolve(file, name) for name in said.premises)):
            if (state := self.alone(premise).state) in ("lapsed", "drifted"):
                return f"its premise {premise} has {state}"
        return None


def is_outside(grant: Grant | None, file: str, said: Declaration) -> bool:
    """Say whether a file is in layer 4.

    Screening holds for the text that was screened; other text is outside text again.
    """
    if grant and grant.by == "screening":
        page = read_page(file)
        return said.layer == 4 and not (page and checksum_of(page) == grant.checksum)
    return grant.layer == 4 if grant else said.layer == 4


def body_of(file: str) -> str:
    page = read_page(file)
    return declaration_of(page).body if page else ""


def _contradiction(held: str, file: str) -> tuple[str, str] | None:
    from mesh.extensions.layers.beliefs import contradiction

    return contradiction(held, body_of(file))


def _pinned(slot: Slot, pin: Grant) -> Slot:
    page = read_page(pin.file)
    if page and page.plain_digest == pin.checksum:
        return replace(slot, layer=1, state="pinned")
    reason = "the file has changed or is gone. The pinned text stands until it is pinned again"
    return replace(slot, layer=1, state="changed", reason=reason)
