"""Say what a proof found, in the same words wherever it is shown."""

from collections.abc import Sequence

from scanner.proofs import CodeFinding, ProofReport, SealedCount, Spot

_NAMED = 3


def first_of(names: Sequence[str]) -> str:
    """Name one, and count the others."""
    more = f" and {len(names) - 1} more" if len(names) > 1 else ""
    return f"`{names[0]}`{more}"


def spots(found: Sequence[Spot], most: int = _NAMED) -> str:
    return _some([_spot(one) for one in found], most)


def finding_line(finding: CodeFinding) -> str:
    return f"{finding.kind} at {finding.file}:{finding.line}: {finding.text}"


def details(report: ProofReport, most: int = _NAMED) -> list[str]:
    """Return a sentence for each list that isn't empty."""
    tests = report.tests
    of_tests = {
        "Broken": tests.broken,
        "Failing before the change too": tests.failing_before,
        "Flaky, so not counted": tests.flaky,
        "Passing only since they were changed": tests.changed,
        "Newly skipped": tests.skipped,
        "Gone": tests.removed,
    }
    lines = [f"{what}: {_some(names, most)}." for what, names in of_tests.items() if names]
    lines += [f"Finding: {finding_line(finding)}" for finding in report.findings[:most]]
    if report.untested:
        lines.append(f"No test notices {spots(report.untested, most)}.")
    if report.only_tests_call:
        lines.append(f"Only tests call {spots(report.only_tests_call, most)}.")
    if report.unloaded:
        lines.append(f"The check never loads {_some(report.unloaded, most)}.")
    if report.untried:
        lines.append(f"Not tried by themselves: {spots(report.untried, most)}.")
    if report.unexamined:
        lines.append(f"Not examined for findings: {_some(report.unexamined, most)}.")
    if report.sealed:
        lines.append(f"{sealed_line(report.sealed)}.")
    return [*lines, *report.notes]


def sealed_line(count: SealedCount) -> str:
    total = count.passed + count.failed
    if count.failed:
        return f"{count.failed} of {total} sealed tests failed"
    return f"{count.passed} of {total} sealed tests passed"


def _spot(spot: Spot) -> str:
    is_whole_file = spot.file.endswith(spot.name)
    return spot.file if is_whole_file else f"`{spot.name}` ({spot.file}:{spot.line})"


def _some(names: Sequence[str], most: int) -> str:
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more
