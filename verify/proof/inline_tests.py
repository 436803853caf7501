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
_RUST_MODULE = (
    rf"(?P<head>{_RUST_ATTRIBUTES}(?:pub(?:\([^)]*\))?\s+)?mod\s+(?P<name>\w+)\s*\{{)"
    r"(?P<body>(?s:.*))\}"
)
_RUST_EXAMPLE = r"(?ms)^[ \t]*//[/!] ?```.*?^[ \t]*//[/!] ?```[ \t]*$"
_PYTHON_EXAMPLE = r"""(?m)^[ \t]*>>> .*(?:\n[ \t]*(?!>>> |\"\"\"|''')\S.*)*"""


def splice_rust(code: str, checks: str) -> str:
    """Return ``code`` with the test items of ``checks`` in place of its own."""
    own_code, own_tests = _rust_halves(code)
    other_code, other_tests = _rust_halves(checks)
    spliced = _with_modules_spliced(own_code, other_code)
    if spliced == own_code and own_tests.split() == other_tests.split():
        return code
    return checks if spliced.split() == other_code.split() else f"{spliced}\n{other_tests}\n"


def has_rust_tests(text: str) -> bool:
    return re.search(_RUST_TEST, text) is not None


def fixed_tests(name: str, text: str, with_doctests: bool) -> list[str]:
    """Return the tests in a source file that can't be moved to another version of it."""
    found: list[str] = []
    if name.endswith(".rs"):
        found += re.findall(_RUST_EXAMPLE, text)
        found += _unmovable_rust_tests(text)
    elif "import.meta.vitest" in text:
        found.append(text[text.index("import.meta.vitest") :])
    elif with_doctests:
        found += re.findall(_PYTHON_EXAMPLE, text)
    return [" ".join(test.split()) for test in found]


def _with_modules_spliced(code: str, checks: str) -> str:
    """Do the same inside each module of code that both have."""
    modules = (re.fullmatch(_RUST_MODULE, item) for item in _rust_items(checks))
    bodies = {module["name"]: module["body"] for module in modules if module}
    items = []
    for item in _rust_items(code):
        if module := re.fullmatch(_RUST_MODULE, item):
            body = splice_rust(module["body"], bodies.get(module["name"], ""))
            items.append(f"{module['head']}{body}}}")
        else:
            items.append(item)
    return "".join(items)


def _unmovable_rust_tests(text: str) -> Iterator[str]:
    """Yield the tests inside a macro or the like, and the name of each module that has tests."""
    for item in filter(has_rust_tests, _rust_items(_rust_halves(text)[0])):
        if module := re.fullmatch(_RUST_MODULE, item):
            yield module["name"]
            yield from _unmovable_rust_tests(module["body"])
        else:
            yield from filter(has_rust_tests, _rust_items(item.partition("{")[2]))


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
