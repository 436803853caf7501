"""The shortcuts that make the search for claims fast must not change what it finds."""

import re
import subprocess
import sys
from dataclasses import fields

from verify.claims.languages import LANGUAGES, phrases_for


def test_every_cue_begins_with_a_plain_character():
    cues = [cue for language in LANGUAGES for cue in language.cues]

    assert [cue for cue in cues if cue[0] in "([\\.^" or cue[1:2] in ("?", "*", "{")] == []


def test_every_pattern_compiles_though_none_is_until_it_is_needed():
    for language in (*LANGUAGES, phrases_for("测试")):
        for field in fields(language):
            value = getattr(language, field.name)
            for pattern in [value] if isinstance(value, str) else value:
                re.compile(pattern)

        assert all(wording.count("<check>") == 1 for wording in language.around)
        assert all(re.compile(pattern).groups == 1 for pattern in language.counts)


def test_a_message_that_claims_nothing_loads_no_parser():
    script = (
        "import sys\n"
        "from verify.claims.comparisons import find_comparisons\n"
        "from verify.claims.prose import find_claims\n"
        "from verify.facts.find_facts import find_facts\n"
        "text = '## Summary\\n\\nI renamed the helper, and pass the rate to it.'\n"
        "assert not find_claims(text) and not find_facts(text) and not find_comparisons(text)\n"
        "assert not {'yaml', 'markdown_it', 'verify.claims.reader'} & set(sys.modules)\n"
    )

    subprocess.run([sys.executable, "-c", script], check=True)
