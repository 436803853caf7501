"""Find statements such as "committed as 3f2a9c1" and "the working tree is clean"."""

import re

from scanner.proofs import Fact
from verify.claims.languages import cues_in
from verify.claims.prose import with_lines
from verify.facts.wording import facts_in

_THEN_A_HASH = r"\W{1,6}(?:is |at ){0,2}\W{0,3}[0-9a-f]{7}"
_THEN_A_FILE = r"\W{1,6}(?:[a-z]{1,4} ){0,3}\W{0,3}[\w./-]{1,200}\.\w"
_OF_ALL_CHANGES = (
    "|".join(rf"(?<={word} committed)" for word in ("everything", "changes", "work", " is", " are"))
    + "| changes"
)
_CUES = (
    rf"commit(?:{_THEN_A_HASH}|ted(?:[^\n]{{0,70}}?[0-9a-f]{{7}}|{_OF_ALL_CHANGES}))",
    rf"head{_THEN_A_HASH}",
    r"pushed\b",
    r"merged [^\n]{0,210}?to ",
    r"clean(?: work|\b(?<=[*:`] clean)|\b(?<=\*clean)|\b(?<=(?:ee|ry|py|us|is|ow) clean))",
    *(verb + _THEN_A_FILE for verb in ("added", "created", "wrote")),
    r"file(?:s? (?:added|created)|(?:(?<=new file)|(?<=ed file))s?\W*$)",
)
_NEW_FILES = r"(?i)\W*+(?:files? (?:added|created)|(?:new|added|created) files?)\W*+"
_LISTED_FILE = r"\W*?`([\w./-]++)`\**+ ?(?:$|[:(—–-])"
_MOST_FACTS = 50


def find_facts(text: str) -> list[Fact]:
    cued = {line for line, _ in with_lines(cues_in(text.lower(), _CUES))}
    written = text.replace("\xa0", " ").split("\n") if cued else []
    lines = {line for line in cued if any(facts_in(written[line], 0))}
    for title in (line for line in cued if re.fullmatch(_NEW_FILES, written[line])):
        lines.update(range(title, title + _MOST_FACTS))
    if not lines:
        return []
    # Most texts never get this far, and a hook pays for each import.
    from verify.claims.pages import blocks_around

    facts: list[Fact] = []
    for block in blocks_around(text, lines):
        found: list[Fact] = []
        for index, line in enumerate(() if block.is_code else block.lines):
            if block.first + index in lines:
                found += facts_in(line, block.first + index + 1, " ".join(block.lines[:index]))
        listed = re.match(_LISTED_FILE, block.text) if block.is_item else None
        if listed and not found and block.parent and re.fullmatch(_NEW_FILES, block.parent.text):
            found += facts_in(f"Added {listed[1]}{block.text[listed.end(1) :]}", block.first + 1)
        facts += [] if found and block.is_planned else found
    return facts[:_MOST_FACTS]
