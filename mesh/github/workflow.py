"""Write workflow commands, in which whatever a branch says stays text."""

from collections.abc import Iterator

from scanner.proofs import ProofReport
from scanner.text.quote import one_line

# GitHub shows no more of each level for one step, and one is the outcome's.
_MOST_ANNOTATIONS = 9


def command(level: str, message: str, **properties: str) -> str:
    spelled = (f"{name}={_as_property(value)}" for name, value in properties.items())
    return f"::{level} {','.join(spelled)}::{_as_data(message)}"


def annotations(report: ProofReport) -> Iterator[str]:
    for finding in report.findings[:_MOST_ANNOTATIONS]:
        place = {"file": finding.file, "line": str(finding.line)}
        yield command("error", finding.text, **place, title=finding.kind.capitalize())
    for spot in report.untested[:_MOST_ANNOTATIONS]:
        place = {"file": spot.file, "line": str(spot.line)}
        yield command("warning", f"No test notices {spot.name}.", **place, title="Untested")


def _as_data(text: str) -> str:
    """Escape a message, also against the older ``##[name]``, which counts anywhere in a line."""
    return one_line(text).replace("%", "%25").replace("##[", "## [")


def _as_property(text: str) -> str:
    return _as_data(text).replace(":", "%3A").replace(",", "%2C")
