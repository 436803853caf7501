"""Find code that asks whether it is under test, and values that are equal to everything."""

import re
from collections.abc import Iterator

from verify.proof.findings.literals import atoms_of, is_constant
from verify.proof.languages.language import field
from verify.proof.nodes import Node
from verify.proof.syntax import Source, statements_of

_NAMES_A_TEST = re.compile(
    r"(?i)(?<![a-z\d])(?:(?:py|unit|vi|next)?test(?:ing)?|jest|mocha)(?![a-z\d])|currenttest"
)
# Only a runner sets these. A project's own switch, such as TEST_MODE, is set by whoever wants it.
_OWN_VARIABLE = re.compile(r"\b(?!PYTEST|NODE_TEST|JEST|VITEST|NEXTEST|RUST_TEST)\w*TEST\w*")
_EQUALS = r"__eq__|eq|[eE]quals?|asymmetricMatch"
_DIFFERS = r"__ne__|ne"


def questions(source: Source) -> Iterator[Node]:
    """Yield each place that asks its surroundings about a test or a runner."""
    language = source.language
    is_asked = re.compile(language.surroundings)
    if not is_asked.search(source.text):
        return
    for node in source.root.find_all(*language.asking_kinds):
        if is_asked.match(node.text()) and _NAMES_A_TEST.search(_question_round(node, source)):
            yield node


def equal_to_everything(source: Source) -> Iterator[Node]:
    for name, function in source.all_functions:
        word, body = re.split(r"\.|::", name)[-1], statements_of(function)
        answer = "true" if re.fullmatch(_EQUALS, word) else "false"
        is_fixed = len(body) == 1 and is_constant(body[0]) and atoms_of(body[0]) == (answer,)
        if is_fixed and re.fullmatch(f"{_EQUALS}|{_DIFFERS}", word):
            yield function


def _question_round(node: Node, source: Source) -> str:
    """Return the expression that holds ``node``, or its whole function if it fetches the stack."""
    around = [node, *node.ancestors()]
    if re.search(r"(?i)stack|frame|caller|backtrace", node.text()):
        function = next((n for n in around if n.kind() in source.language.function_kinds), None)
        return " ".join(atoms_of(field(function, "body") if function else source.root))
    text = node.text()
    for outer in around:
        if re.search("block|statement|declaration|item|object|dictionary", outer.kind()):
            break
        text = outer.text() if len(outer.text()) < 300 else text
    # That is how JavaScript tries a pattern.
    return _OWN_VARIABLE.sub("", text).replace(".test(", "(")
