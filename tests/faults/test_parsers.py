"""Whatever a parser is given, it returns a result or says what is wrong with the input."""

import random

import pytest

from scanner.errors import BadInput
from tests.faults.parsers import COMMON, PARSERS


@pytest.mark.parametrize("name", PARSERS)
def test_a_parser_reads_or_refuses_any_mix_of_its_own_words(name):
    (parse, words), chance = PARSERS[name], random.Random(name)
    crashes = {}

    for _ in range(4000):
        text = "".join(chance.choices(words * 4 + COMMON, k=chance.randint(1, 14)))
        try:
            parse(text)
        except BadInput:
            pass
        except Exception as error:
            crashes.setdefault(type(error), (text, error))

    assert crashes == {}
