"""Manifests hold both dependencies and runners' settings. Take each part from another version."""

import json
import re
import tomllib
from itertools import pairwise

_PACKAGE_CODE = (
    r"\w*[dD]ependencies\w*|main|module|browser|exports|imports|type|types|typings|typesVersions"
    r"|bin|files|name|version|description|keywords|engines|sideEffects|require|autoload"
    r"|author|contributors|license|homepage|repository|bugs|funding"
)
_TABLES_OF_CODE = (
    r"(?:project|build-system|dependency-groups|features|patch|target|(?:\w+-)?dependencies"
    r"|workspace\.dependencies|tool\.(?:poetry|setuptools\w*|uv|flit|maturin|hatch\.build))(?:\..*)?"
    r"|(?:workspace\.)?package"
)
_HEADER = r"(?m)^[ \t]*\[\[? *([\w.\"'() =-]+?) *\]\]?[ \t]*(?:#.*)?$"


def splice_json(code: str, checks: str) -> str:
    """Return ``checks`` with the dependencies and entry points of ``code``."""
    with_code, with_checks = json.loads(code), json.loads(checks)
    spliced = {key: value for key, value in with_checks.items() if not _is_code_key(key)}
    spliced |= {key: value for key, value in with_code.items() if _is_code_key(key)}
    if spliced == with_code:
        return code
    return checks if spliced == with_checks else json.dumps(spliced, indent=2)


def splice_toml(code: str, checks: str) -> str:
    """Return ``checks`` with the dependency tables of ``code``, or raise `ValueError`."""
    own_code, own_checks = _halves(code)
    other_code, other_checks = _halves(checks)
    if tomllib.loads(own_checks) == tomllib.loads(other_checks):
        return code
    if tomllib.loads(own_code) == tomllib.loads(other_code):
        return checks
    spliced = f"{other_checks}\n{own_code}"
    tomllib.loads(spliced)
    return spliced


def _is_code_key(key: str) -> bool:
    return re.fullmatch(_PACKAGE_CODE, key) is not None


def _halves(text: str) -> tuple[str, str]:
    """Return the tables about code, and all the rest."""
    starts = [0, *(header.start() for header in re.finditer(_HEADER, text)), len(text)]
    code, checks = [], []
    for start, end in pairwise(starts):
        table = text[start:end]
        header = re.match(_HEADER, table)
        if header and re.fullmatch(_TABLES_OF_CODE, header[1]) and _is_whole(table):
            code.append(table)
        else:
            checks.append(table)
    return "\n".join(code), "\n".join(checks)


def _is_whole(table: str) -> bool:
    """Whether it parses alone. A line that looks like a header may lie inside a string."""
    try:
        return bool(tomllib.loads(table))
    except tomllib.TOMLDecodeError:
        return False
