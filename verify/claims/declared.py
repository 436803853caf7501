"""Read the claims that a note declares in its frontmatter."""

import re
from collections.abc import Mapping
from dataclasses import replace

from scanner.proofs import Claim
from verify.claims.prose import find_claims
from verify.commands.grammar import kind_of
from verify.commands.names import kinds_of_command
from verify.runners.tasks import KINDS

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
    claim = Claim(
        text=text or command,
        line=line,
        kind="tests" if count or floor else kind_of(command) or "tests",
        command=command,
        claimed=int(count) if count else None,
        cwd=cwd,
        commit=commit,
        min_coverage=float(floor.rstrip("%")) if floor else None,
    )
    return _as_worded(claim, command) if text else claim


def claim_tested_by(command: str, text: str) -> Claim | None:
    """The claim in ``text`` that a run of ``command`` would test."""
    kinds = kinds_of_command(command) or KINDS
    suited = [claim for claim in find_claims(text, limit=len(text)) if claim.kind in kinds]
    named = [claim for claim in suited if claim.command == command]
    unnamed = [claim for claim in suited if not claim.command]
    return next(iter(named or unnamed), None)


def _as_worded(claim: Claim, command: str) -> Claim:
    """Keep only the sentence that the command tests, with the limits that it sets."""
    stated = claim_tested_by(command, claim.text)
    if stated is None:
        return claim
    return replace(
        claim,
        text=stated.text,
        cwd=claim.cwd or stated.cwd,
        commit=claim.commit or stated.commit,
        is_partial=stated.is_partial,
        beside=None if claim.cwd else stated.beside,
    )


def _scalar(entry: Mapping[str, object], key: str) -> str | None:
    value = entry.get(key, "")
    if not isinstance(value, str):
        raise ValueError(f"a claim's `{key}` must be one value, not a list or a mapping.")
    return None if value.strip() in ("", "null", "~") else value.strip()
