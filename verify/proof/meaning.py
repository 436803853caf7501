"""Tell a change of code from one of its comments or layout."""

import ast
import re
import warnings

from verify.files.file_types import COMPILED_SOURCE, WEB_SOURCE
from verify.proof.inline_tests import splice_rust

_STRING = r""""(?:\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n])*+'"""
_SLASH_COMMENT = r"//[^\n]*+|/\*(?s:.*?)\*/"
_HASH_COMMENT = r"#[^\n]*+"


def means_the_same(name: str, old: str, new: str) -> bool:
    if name.endswith(".py"):
        try:
            return _python(old) == _python(new)
        except (SyntaxError, ValueError, RecursionError):
            return False
    if name.endswith(".rs"):
        old, new = splice_rust(old, ""), splice_rust(new, "")
    has_slashes = name.endswith((*COMPILED_SOURCE, *WEB_SOURCE, ".php"))
    comment = _SLASH_COMMENT if has_slashes else _HASH_COMMENT
    return _words(old, comment) == _words(new, comment)


def _python(text: str) -> str:
    with warnings.catch_warnings(action="ignore"):
        tree = ast.parse(text.removeprefix("\ufeff"))
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef):
            node.body = node.body[ast.get_docstring(node) is not None :]
    return ast.dump(tree)


def _words(text: str, comment: str) -> list[str]:
    return re.sub(f"({_STRING})|{comment}", lambda found: found[1] or " ", text).split()
