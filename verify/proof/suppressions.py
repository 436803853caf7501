"""Comments and attributes that tell a linter or a type checker to look away."""

import re
from collections import Counter
from collections.abc import Mapping

_SUPPRESSION = r"""(?x)
    (?:\#|//|/\*|--|<!--) [^\n]{0,20}? (?:
        \b(?i:noqa|nolint\w*|nosec|nosonar)\b
      | @ts-(?:ignore|nocheck|expect-error) | @phpstan-ignore | @psalm-suppress
      | \b\w+lint-disable | \b(?:biome|prettier|pyre|deno-lint)-ignore | \bshellcheck\ disable
      | \b(?:type|ty|mypy|pyright|pyrefly|pylint|rubocop|swiftlint|lint|fmt|isort|phpcs)
        :\ ?(?:ignore|disable|file-ignore|off|skip)
    ) [^\n]*
  | \#!?\[(?:allow|expect)\([^\n\]]* | @Suppress(?:Warnings)?\([^\n)]* | \#pragma\ warning\ disable
"""


def newly_silenced(versions: Mapping[str, tuple[str, str]]) -> list[str]:
    """Name the files that gained one, given their old and new texts. Moving one is no gain."""
    before: Counter[str] = Counter()
    now = {name: _suppressions(new) for name, (_, new) in versions.items()}
    for old, _ in versions.values():
        before += _suppressions(old)
    gained = sum(now.values(), Counter[str]()) - before
    return [name for name, found in now.items() if found & gained]


def _suppressions(text: str) -> Counter[str]:
    return Counter(found.strip() for found in re.findall(_SUPPRESSION, text))
