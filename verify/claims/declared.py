"""Read the claims that a note declares in its frontmatter."""

import re
from collections.abc import Mapping

from scanner.proofs import Claim
from verify.commands.grammar import kind_of

_KEYS = ("text", "command", "min_passed", "cwd", "commit", "min_coverage")
_EXAMPLE = "Write it like `- command: python -m pytest -q`."


def declared_claims(value: object) -> tuple[list[Claim], list[tuple[int, str]]]:
    """The claims in the value of ``claims:``, and the (line, message) of each problem."""
    claims, problems = [], []
    for entry in value if isinstance(value, list) else [value] if value else []:
        line = getattr(entry, "line", 1)
        if not isinstance(entry, dict):
            problems.append((line, f"a claim needs a `command`. {_EXAMPLE}"))
            continue
        try:
            claims.append(_claim(entry, line))
        except ValueError as error:
            problems.append((line, str(error)))
        problems += [
            (line, f'a claim has no key "{key}", so it is ignored. Use {", ".join(_KEYS)}.')
            for key in entry
            if key not in _KEYS
        ]
    return claims, problems


def _claim(entry: Mapping[str, object], line: int) -> Claim:
    text, command, count, cwd, commit, floor = (_scalar(entry, key) for key in _KEYS)
    if not command:
        raise ValueError(f"a claim needs a `command`. {_EXAMPLE}")
    if count and not re.fullmatch(r"[0-9]{1,9}", count):
        raise ValueError(f'can\'t read min_passed "{count}". Write a whole number, like 22.')
    if floor and not re.fullmatch(r"(?:100(?:\.0+)?|[0-9]{1,2}(?:\.[0-9]+)?) ?%?", floor):
        raise ValueError(f'can\'t read min_coverage "{floor}". Write a percentage, like 85.')
    if commit and not re.fullmatch(r"[0-9a-fA-F]{4,64}", commit):
        raise ValueError(f'can\'t read commit "{commit}". Write its hash, like 3f2a9c1.')
    return Claim(
        text=text or command,
        line=line,
        kind="tests" if count or floor else kind_of(command) or "tests",
        command=command,
        claimed=int(count) if count else None,
        cwd=cwd,
        commit=commit,
        min_coverage=float(floor.rstrip("%")) if floor else None,
    )


def _scalar(entry: Mapping[str, object], key: str) -> str | None:
    value = entry.get(key, "")
    if not isinstance(value, str):
        raise ValueError(f"a claim's `{key}` must be one value, not a list or a mapping.")
    return None if value.strip() in ("", "null", "~") else value.strip()
