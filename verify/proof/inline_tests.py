"""Tests that live inside source files: Rust's test modules, and examples in documentation."""

import re
from difflib import get_close_matches

from verify.proof.languages.language import Edit, text_of
from verify.proof.languages.rust import LANGUAGE as RUST
from verify.proof.languages.rust import items_with_attributes
from verify.proof.nodes import Node
from verify.proof.syntax import Source, edited, parse

_RUST_EXAMPLE = r"(?ms)^[ \t]*//[/!] ?```.*?^[ \t]*//[/!] ?```[ \t]*$"
_PYTHON_EXAMPLE = r"""(?m)^[ \t]*>>> .*(?:\n[ \t]*(?!\"\"\"|''')\S.*)*"""
_VITEST_BLOCK = r"(?ms)^if \(import\.meta\.vitest\) \{.*?^\}"


def with_tests_of(name: str, code: str, checks: str, with_doctests: bool) -> str:
    """Return ``code`` with the tests that are inside ``checks`` in place of its own."""
    if name.endswith(".rs"):
        return _with_examples(_with_rust_tests(name, code, checks), checks, _RUST_EXAMPLE)
    if "import.meta.vitest" in checks:
        return _with_examples(code, checks, _VITEST_BLOCK)
    return _with_examples(code, checks, _PYTHON_EXAMPLE) if with_doctests else code


def tests_inside(source: Source) -> list[Node]:
    """Return the parts of a source file that are tests."""
    if source.language is not RUST:
        blocks = source.root.children()
        return [part for part in blocks if part.text().startswith("if (import.meta.vitest)")]
    modules = [source.root, *source.root.find_all("declaration_list")]
    items = (item for module in modules for item in items_with_attributes(module))
    return [node for node, _, is_test in items if is_test]


def _with_examples(code: str, checks: str, pattern: str) -> str:
    """Put back each example that was changed, which is the likest among the new ones."""
    own, wanted = re.findall(pattern, code), re.findall(pattern, checks)
    added = [example for example in own if example not in wanted]
    for example in wanted:
        if example not in own and (alike := get_close_matches(example, added, 1)):
            added.remove(alike[0])
            code = code.replace(alike[0], example, 1)
    return code


def _with_rust_tests(name: str, code: str, checks: str) -> str:
    own, other = parse(name, code), parse(name, checks)
    if own is None or other is None:
        return code
    return edited(code, _edits(own.root, code, other.root, checks))


def _edits(module: Node, code: str, other: Node | None, checks: str) -> list[Edit]:
    """Swap the test items of a module, and of each module of code inside it."""
    own, inner = _tests_and_modules(module)
    wanted, other_inner = _tests_and_modules(other) if other else ([], {})
    edits = [e for name in inner for e in _edits(inner[name], code, other_inner.get(name), checks)]
    texts = [checks[start:end] for start, end in wanted]
    if texts == [code[start:end] for start, end in own]:
        return edits
    is_file = module.parent() is None
    end = len(code) if is_file else module.end - 1
    return [*edits, *(Edit(*span, "") for span in own), Edit(end, end, "\n".join(["", *texts, ""]))]


def _tests_and_modules(module: Node) -> tuple[list[tuple[int, int]], dict[str, Node]]:
    tests, modules = [], {}
    for node, start, is_test in items_with_attributes(module):
        if is_test:
            tests.append((start, node.end))
        elif node.kind() == "mod_item" and (body := node.field("body")):
            modules[text_of(node, "name")] = body
    return tests, modules
