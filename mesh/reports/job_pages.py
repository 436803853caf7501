"""Print a job's report: for a terminal of 80 columns, or as Markdown."""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import replace

from mesh.reports.job import Entry, Report, Size, report_on
from mesh.workspace import Workspace
from scanner.contracts.model import Contract
from scanner.proofs import Strength
from scanner.text.diagrams import Arrow, Box, Diagram
from scanner.text.markdown_text import code, code_block
from scanner.text.quote import one_line
from verify.proof.wording import first_of, spots

WIDTH = 79
LONGEST_MARKDOWN = 60_000
"""GitHub takes 65,536 characters as the text of a pull request."""
_LONGEST_DECISION = 300
_MOST_BOXES = 40
_MOST_ITEMS = 10


def as_lines(report: Report) -> list[str]:
    lines = ["Needs a decision"] if report.decisions else ["Nothing needs a decision."]
    for decision in report.decisions:
        text = one_line(f"{decision.contract} {decision.text}", _LONGEST_DECISION)
        lines += [f"  {line}" for line in textwrap.wrap(text, WIDTH - 2, break_on_hyphens=False)]
        lines.append(f"    {one_line(decision.command)}")
    for entry in report.contracts:
        lines += ["", one_line(f"{entry.id} {entry.receiver}: {_standing(entry)}", WIDTH)]
        lines.append(_fitted(f'"{entry.request}"'))
        lines += [_fitted(f"{label}: {items[-1]}") for label, items in _facts(entry)]
    return lines if report.contracts else ["Nothing has happened in that time."]


def as_markdown(report: Report, opening: str = "") -> str:
    """Write the report as Markdown that GitHub takes. Contracts that don't fit are counted.

    ``opening`` is Markdown of our own.
    """
    parts = [opening] if opening else []
    if report.decisions:
        items = [
            f"- {code(d.contract)} {code(d.text)}: {code(d.command)}" for d in report.decisions
        ]
        parts.append("\n".join(["## Needs a decision", "", *items[: 2 * _MOST_ITEMS]]))
    graph = [_graph(report.contracts)] if 0 < len(report.contracts) <= _MOST_BOXES else []
    room = LONGEST_MARKDOWN - sum(len(part.encode()) for part in (*parts, *graph))
    for number, section in enumerate(map(_section, report.contracts)):
        room -= len(section.encode()) + 2
        if room < 0:
            parts.append(f"{len(report.contracts) - number} less risky contracts are left out.")
            break
        parts.append(section)
    return "\n\n".join([*parts, *graph]) + "\n"


def pull_request_text(workspace: Workspace, contracts: Sequence[Contract], shown: str) -> str:
    """Write a pull request's text: the report, without saying that the work isn't in main."""
    entries = tuple(
        replace(entry, landed=None, pull_request=None)
        for entry in report_on(workspace, contracts).contracts
    )
    return as_markdown(Report((), entries), f"## Proof\n\n{code_block(one_line(shown))}")


def _standing(entry: Entry) -> str:
    place = {True: "landed", False: "not in main", None: None}[entry.landed]
    if entry.pull_request and not entry.landed:
        place = "in a pull request"
    return ", ".join(filter(None, (entry.state, place, _size(entry.size))))


def _size(size: Size | None) -> str | None:
    if size is None:
        return None
    files = f"{size.files} file{'' if size.files == 1 else 's'}"
    return files if size.added is None else f"{files} +{size.added} -{size.removed}"


def _facts(entry: Entry) -> Iterator[tuple[str, Sequence[str]]]:
    """Yield each label with its items, the latest last."""
    if entry.proving:
        # Work that is held may have a test that notices it, but isn't proved.
        label = "Proved by" if entry.proof == Strength.STRONG else "Noticed by"
        yield label, [first_of(entry.proving).replace("`", "")]
    elif entry.reason:
        yield "Proof", [entry.reason]
    if entry.untested:
        yield "No test notices", [spots(entry.untested).replace("`", "")]
    if entry.findings:
        yield (
            _counted(entry.findings, "finding"),
            [f.removeprefix("found ") for f in entry.findings],
        )
    if attempts := entry.failed_attempts:
        yield (
            _counted(attempts, "failed attempt"),
            [a.removeprefix("found the check ").removeprefix("freed it: ") for a in attempts],
        )
    for approval in entry.approvals:
        who = "the person" if approval.is_person else "an agent"
        by = "" if approval.is_person else f"{approval.by}, for "
        yield f"Approved by {who}", [f"{by}{approval.what}"]


def _counted(items: Sequence[str], word: str) -> str:
    return f"{len(items)} {word}{'' if len(items) == 1 else 's'}"


def _fitted(text: str) -> str:
    return f"  {one_line(text, WIDTH - 2)}"


def _section(entry: Entry) -> str:
    lines = [f"### {code(entry.id)} {code(entry.receiver)}: {_standing(entry)}", ""]
    lines += [code_block(one_line(entry.request)), ""]
    for label, items in _facts(entry):
        lines.append(f"- {label}: {'; '.join(map(code, items[-_MOST_ITEMS:]))}")
    return "\n".join(lines).rstrip()


def _graph(entries: Sequence[Entry]) -> str:
    givers = dict.fromkeys(entry.giver for entry in entries)
    boxes = {name: Box(f"d{number}", name) for number, name in enumerate(givers)}
    for number, entry in enumerate(entries):
        label = f"{one_line(entry.request, 40)} ({entry.state})"
        boxes[entry.id.lower()] = Box(f"c{number}", label)
    arrows = []
    for entry in entries:
        earlier = [name.lower() for name in entry.after if name.lower() in boxes]
        for start in earlier or [entry.giver]:
            arrows.append(Arrow(boxes[start], boxes[entry.id.lower()], [entry.receiver]))
    return code_block(Diagram("job", list(boxes.values()), arrows).as_mermaid(), "mermaid")
