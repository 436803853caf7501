"""Find statements such as "committed as 3f2a9c1" and "the working tree is clean"."""

from scanner.proofs import Fact
from verify.claims.cues import find_cues, lines_with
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
)
_MOST_FACTS = 50


def find_facts(text: str) -> list[Fact]:
    lines = list(lines_with(find_cues(_CUES, text.lower())))
    written = text.split("\n") if lines else []
    indexes = [line.number for line in lines if any(facts_in(written[line.number], 0))]
    if not indexes:
        return []
    # Most texts never get this far, and a hook pays for each import.
    from verify.claims.pages import Page

    facts: list[Fact] = []
    page = Page(text)
    for index in indexes:
        if not page.fence_at(index) and not page.is_planned(index):
            earlier = " ".join(page.lines[page.passage(index).start : index])
            facts += facts_in(page.lines[index], index + 1, earlier)
        if len(facts) >= _MOST_FACTS:
            break
    return facts
