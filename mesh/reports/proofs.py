"""A proof as JSON, and as Markdown."""

from dataclasses import asdict
from typing import Any

from scanner.proofs import ProofReport
from scanner.text.markdown_text import code_block
from scanner.text.quote import one_line
from verify.proof.wording import details

_MOST_NAMED = 20
_LONGEST_LINE = 2000


def proof_json(report: ProofReport) -> dict[str, Any]:
    return asdict(report)


def proof_markdown(report: ProofReport) -> str:
    """Write a proof as Markdown.

    Names and errors come from the branch, so they stand in a code block.
    """
    lines = [
        one_line(line, _LONGEST_LINE) for line in (report.reason, *details(report, _MOST_NAMED))
    ]
    heading = f"### Proof: {report.outcome}"
    compared = f"`{report.head[:7]}` against `{report.base[:7]}`, in {report.runs} runs."
    return "\n\n".join((heading, code_block("\n".join(lines)), compared))
