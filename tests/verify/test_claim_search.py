"""The shortcuts that make the search for claims fast must not change what it finds."""

import re
import subprocess
import sys

from verify.claims.languages import LANGUAGES
from verify.claims.phrases import phrases_for


def test_every_cue_begins_with_a_plain_character():
    cues = [cue for language in LANGUAGES for cue in language.cues]

    assert [cue for cue in cues if cue[0] in "([\\.^" or cue[1:2] in ("?", "*", "{")] == []


def test_every_pattern_compiles_though_none_is_until_it_is_needed():
    phrases = phrases_for("测试")
    for language in LANGUAGES:
        for cue in language.cues:
            re.compile(cue)
        for hint, pattern in language.assertions:
            re.compile(hint)
            re.compile(pattern.replace("<subject>", "x").replace("<n>", "1"))

    assert phrases.counts


def test_a_message_that_claims_nothing_loads_no_parser():
    script = (
        "import sys\n"
        "from verify.claims.prose import find_claims\n"
        "from verify.facts.find_facts import find_facts\n"
        "text = '## Summary\\n\\nI renamed the helper, and pass the rate to it.'\n"
        "assert not find_claims(text) and not find_facts(text)\n"
        "assert not {'yaml', 'markdown_it', 'verify.claims.reader'} & set(sys.modules)\n"
    )

    subprocess.run([sys.executable, "-c", script], check=True)
