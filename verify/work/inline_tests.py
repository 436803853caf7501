"""Tests that live inside source files: Rust's test modules, and examples in documentation."""

import re
from collections.abc import Iterator

_RUST_TOKEN = r"""(?sx)
    //[^\n]*+ | /\*.*?\*/
  | \bb?r(?P<hashes>\#*+)".*?"(?P=hashes) | "(?:\\.|[^"\\])*+" | '(?:\\.[^']*+|[^'\\])'
  | [{}\[\]();]
"""
_RUST_TEST = r"#\[(?:cfg\((?:all\()?test\b|(?:\w+::)*+(?:test|rstest|test_case)\b)"
_RUST_ATTRIBUTES = r"(?:\s++|//[^\n]*+|#!?\[(?:[^\[\]]|\[[^\[\]]*+\])*+\])*+"
_RUST_EXAMPLE = r"(?ms)^[ \t]*//[/!] ?```.*?^[ \t]*//[/!] ?```[ \t]*$"
_PYTHON_EXAMPLE = r"""(?m)^[ \t]*>>> .*(?:\n[ \t]*(?!>>> |\"\"\"|''')\S.*)*"""


def splice_rust(code: str, checks: str) -> str:
    """Return ``code`` with the test items of ``checks`` in place of its own."""
    own_code, own_tests = _rust_halves(code)
    other_code, other_tests = _rust_halves(checks)
    if own_tests.split() == other_tests.split():
        return code
    return checks if own_code.split() == other_code.split() else f"{own_code}\n{other_tests}\n"


def has_rust_tests(text: str) -> bool:
    return re.search(_RUST_TEST, text) is not None


def fixed_tests(name: str, text: str, with_doctests: bool) -> list[str]:
    """Return the tests in a source file that can't be moved to another version of it."""
    found: list[str] = []
    if name.endswith(".rs"):
        found += re.findall(_RUST_EXAMPLE, text)
        # A test inside another item, such as a module of code.
        for item in _rust_items(_rust_halves(text)[0]):
            for inner in _rust_items(item.partition("{")[2]) if has_rust_tests(item) else ():
                found += [inner] if has_rust_tests(inner) else []
    elif "import.meta.vitest" in text:
        found.append(text[text.index("import.meta.vitest") :])
    elif with_doctests:
        found += re.findall(_PYTHON_EXAMPLE, text)
    return [" ".join(test.split()) for test in found]


def _rust_halves(text: str) -> tuple[str, str]:
    code, tests = [], []
    for item in _rust_items(text):
        attributes = re.match(_RUST_ATTRIBUTES, item)
        if attributes and has_rust_tests(re.sub(r"//.*", "", attributes[0])):
            tests.append(item)
        else:
            code.append(item)
    return "".join(code), "".join(tests)


def _rust_items(text: str) -> Iterator[str]:
    """Cut ``text`` after each outermost item."""
    start = depth = 0
    for token in re.finditer(_RUST_TOKEN, text):
        if token[0] in ("{", "[", "("):
            depth += 1
        elif token[0] in ("}", "]", ")"):
            depth -= 1
        if depth == 0 and token[0] in ("}", ";"):
            end = token.end() + text.startswith(";", token.end())
            if end > start:
                yield text[start:end]
                start = end
    yield text[start:]
