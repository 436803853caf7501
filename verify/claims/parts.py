"""Notice a part of the project that is named before a command, as in "Backend: `npm test`".

That may be where the command ran, or only what it tests. Only the project's files can tell.
"""

import re
from collections.abc import Iterable

_NAME = r"[a-z][a-z0-9_.-]*+"
_MOST_NAMES = 6
_MANIFEST = (
    r"package\.json|pyproject\.toml|setup\.py|requirements\.txt|manage\.py|Cargo\.toml|go\.mod"
    r"|pom\.xml|build\.gradle(?:\.kts)?|pubspec\.yaml|Gemfile|composer\.json|mix\.exs|Makefile"
    r"|Package\.swift|.*\.sln"
)


def names_before(command: str, sentence: str, label: str) -> str | None:
    """The words that lead up to ``command``, or else its ``label``, with spaces between them."""
    before = sentence.partition(command)[0][-200:] if command in sentence else ""
    clause = re.sub(r"`[^` ]++ [^`]++`", " ", re.split("[;；]", before)[-1])
    names = re.findall(_NAME, clause.lower())[-_MOST_NAMES:]
    names += re.findall(_NAME, label.lower())[:_MOST_NAMES]
    # A command that names the part finds it from the root.
    own = re.findall(_NAME, command.lower())
    return " ".join(name for name in dict.fromkeys(names) if name not in own) or None


def project_named(names: str, files: Iterable[str]) -> str | None:
    """The folder with one of those names that is a project of its own."""
    wanted = names.split()
    for file in files:
        folder, _, name = file.rpartition("/")
        if folder.rpartition("/")[2].lower() in wanted and re.fullmatch(_MANIFEST, name):
            return folder
    return None
