"""Find the claims that a note makes in prose.

`candidates` picks the lines worth reading, and `reader` goes through them. `pages` knows the
layout, `sentences` finds the checks, `assertions` pairs them with results, `doubts` drops what is
no report, and `statements` adds counts and commands. The words themselves are in `languages`.
"""

from scanner.proofs import Claim
from verify.claims.candidates import candidate_lines


def find_claims(text: str, limit: int = 1000) -> list[Claim]:
    """The prose claims of a whole note, in order. Raises `BadInput` past ``limit``."""
    candidates = candidate_lines(text)
    if not candidates:
        return []
    # Most final messages never get this far, and a hook pays for each import.
    from verify.claims.reader import read_claims

    return read_claims(text, candidates, limit)
