"""Find what tells a project's tests which services are theirs."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from verify.files.credentials import is_env_file
from verify.files.file_types import SOURCE
from verify.files.ignored import find_ignored
from verify.files.tree import list_tree
from verify.run.copy.environment import for_services

_MOST_FILES = 5000
_SETTINGS = (".toml", ".yml", ".yaml", ".ini", ".cfg", ".json", ".prisma", ".properties")
# A database's client reads these by itself, so the project needn't name them.
_READ_BY_CLIENTS = (
    r"PG[A-Z]+|MYSQL_\w+|DATABASE_URL|REDIS_URL|\w+_SETTINGS_MODULE|(?:RAILS|APP)_ENV"
)


@dataclass(frozen=True, slots=True)
class ServiceSettings:
    variables: list[str]
    files: list[str]
    """Ignored ones, such as ``.env.test``."""


def find_service_settings(checkout: Path, environ: Mapping[str, str]) -> ServiceSettings:
    listing = list_tree(checkout, environ)
    readable = [name for name in listing.files if name.endswith((*SOURCE, *_SETTINGS))]
    words: set[bytes] = set()
    for path in filter(Path.is_file, (checkout / name for name in readable[:_MOST_FILES])):
        words.update(re.findall(rb"\b[A-Z][A-Z0-9_]{2,}\b", path.read_bytes()))
    named = {word.decode() for word in words}
    variables = [
        name
        for name in for_services(environ)
        if name in named or re.fullmatch(_READ_BY_CLIENTS, name)
    ]
    files = filter(is_env_file, find_ignored(checkout, listing, ()).files)
    return ServiceSettings(sorted(variables), [name for name in files if name != ".envrc"])
