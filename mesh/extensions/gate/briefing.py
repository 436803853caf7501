"""Bring a project's package to its session: the verdict, the invariants and the read targets."""

from collections.abc import Iterator

from mesh.briefing.notices import Notice, Rank
from mesh.events import Event
from mesh.extensions.common.governed_files import read_page
from mesh.extensions.common.passages import Passage, fitted, is_unheard, room_for, shares
from mesh.extensions.gate.deny import current_gate, publish_for
from mesh.extensions.gate.packages import Package, load_package
from mesh.extensions.gate.status import Gate, mode_for
from mesh.extensions.gate.targets import Target, read_targets
from mesh.hook_context import HookContext
from scanner.hashing import short_hash
from scanner.text.quote import inert, one_line

_SHARE_OF_INVARIANTS = 0.6
_SHORTEST_INVARIANT = 40


def lead_briefing(hook: HookContext, _: Event) -> Iterator[Notice]:
    """Give the invariants and the verdict, and leave the verdict for the hook client too."""
    gate = current_gate(hook)
    if gate and _mode(hook) != "off":
        yield from _invariants(hook, gate.package)
        yield from _verdict(hook, gate)
    publish_for(hook, gate)


def load_targets(hook: HookContext, _: Event) -> Iterator[Notice]:
    """Put the package's read targets into the briefing, in the room that is left."""
    package = load_package(hook.dialog.checkout)
    if package.exists and _mode(hook) in ("guided", "forced"):
        wanted = (target for target in read_targets(package) if target.is_read_at_start)
        passages = [passage for target in wanted if (passage := _passage(package, target))]
        yield from fitted(hook, passages, Rank.RECALLED, 1.0)


def _mode(hook: HookContext) -> str:
    return mode_for(hook.workspace, hook.dialog.project, hook.origin.environ)


def _invariants(hook: HookContext, package: Package) -> Iterator[Notice]:
    lines = [f"{i.id} {i.label}: {i.statement}" for i in package.invariants("critical")]
    version = short_hash(lines)
    if not (lines and is_unheard(hook, "gate:invariants", version)):
        return
    archive = next(layer.path for layer in package.layers if layer.role == "archive")
    heading = f"Keep the {len(lines)} critical invariants, which are whole in {inert(archive)}:"
    room = room_for(hook, Rank.RULE, _SHARE_OF_INVARIANTS) - len(heading)
    lines = lines[: max(room // _SHORTEST_INVARIANT, 0)]
    lengths = shares([len(line) for line in lines], room - 3 * len(lines))
    text = "\n  ".join([heading, *map(inert, lines, lengths)])
    yield Notice("gate:invariants", version, Rank.RULE, text)


def _verdict(hook: HookContext, gate: Gate) -> Iterator[Notice]:
    mode, version = _mode(hook), short_hash(gate.verdict, gate.cause)
    text = " ".join(filter(None, (f"MICA gate: {gate.verdict}.", inert(gate.cause, 500))))
    if gate.is_blocked and mode == "forced":
        text += " Until it passes, you may only read, and repair the package."
    text += _directions(gate.package, mode)
    for_person = one_line(f"the gate is {gate.verdict}: {gate.cause}", 300) if gate.cause else None
    yield Notice("gate:verdict", version, Rank.RULE, text, for_person=for_person)


def _directions(package: Package, mode: str) -> str:
    targets = read_targets(package)
    if mode == "natural":
        return f" Read {inert(targets[0].path)} first, then the package." if targets else ""
    first = ", ".join(target.path for target in targets if target.is_read_at_start)
    later = ", ".join(target.path for target in targets if not target.is_read_at_start)
    text = f" Before you work, read what isn't whole below of: {inert(first, 300)}."
    return text + (f" Read on demand: {inert(later, 200)}." if later else "")


def _passage(package: Package, target: Target) -> Passage | None:
    page = read_page(package.locate(target.path) or "")
    if not (page and page.text):
        return None
    most = target.layer and target.layer.max_lines
    text = "\n".join(page.text.split("\n", most)[:most]) if most else page.text
    return Passage(f"gate:file:{target.path}", "", inert(target.path), text)
