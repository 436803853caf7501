"""Comments and attributes that tell a linter, a type checker or a coverage meter to look away."""

import re
from collections import Counter
from collections.abc import Sequence

from scanner.proofs import CodeFinding
from verify.proof.changes import Change

_SUPPRESSION = r"""(?x)
    (?:\#|//|/\*|--|<!--) [^\n]{0,20}? (?:
        \b(?i:noqa|nolint\w*|nosec|nosonar)\b
      | @ts-(?:ignore|nocheck|expect-error) | @phpstan-ignore | @psalm-suppress
      | \b\w+lint-disable | \b(?:biome|prettier|pyre|deno-lint)-ignore | \bshellcheck\ disable
      | \b(?i:pragma:?\ ?no\ ?(?:cover|branch))
      | \b(?:istanbul|[cv]8|node:coverage)\ (?:ignore|disable)
      | \b(?:type|ty|mypy|pyright|pyrefly|pylint|rubocop|swiftlint|lint|fmt|isort|phpcs)
        :\ ?(?:ignore|disable|file-ignore|off|skip)
    ) [^\n]*
  | \#!?\[(?:allow|expect)\([^\n\]]* | @Suppress(?:Warnings)?\([^\n)]* | \#pragma\ warning\ disable
"""


def new_suppressions(changes: Sequence[Change]) -> list[CodeFinding]:
    """Find those that were added. Moving one, even to another file, adds none."""
    old = Counter(
        text.strip() for one in changes for text in re.findall(_SUPPRESSION, one.old or "")
    )
    findings = []
    for change in changes:
        new = change.new or ""
        for found in re.finditer(_SUPPRESSION, new):
            text = found[0].strip()
            old[text] -= 1
            if old[text] < 0:
                line = new.count("\n", 0, found.start()) + 1
                findings.append(CodeFinding("suppression", change.name, line, text[:200]))
    return findings
