"""The evidence of one run, and what can be concluded from it."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path

from verify.commands.grammar import Step
from verify.copy.clean_copy import CleanCopy
from verify.copy.tree import CACHES
from verify.counts.printed import plain
from verify.counts.reports import TestCounts
from verify.git import git, is_repository
from verify.plan import Plan

SOURCE = (".py", ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".go", ".rs", ".c", ".h")
MOST_SOURCES = 3000
_MOST_PER_FOLDER = 2000
_LARGEST_READ = 256 * 1024
_MADE_OR_LOCAL = (
    r"(?i)(?:^|/)(?:dist|out|target|gen|_*generated_*|\.next|\.nuxt|\.svelte-kit)/"
    r"|(?:^|/)build/.*\.[cm]?js$|\.d\.ts$|_pb2(?:_grpc)?\.py$|[._](?:pb|gen|generated)\.\w+$"
    r"|(?:^|/)(?:_version|local_?\w*|secrets?|credentials|config|settings|env)\.\w+$"
    r"|[._]local\.\w+$"
)


@dataclass(frozen=True, slots=True)
class Finding:
    text: str | None
    is_obstacle: bool = False
    """Whether the fault lies with the verifier's surroundings rather than with the claim."""
    files: tuple[str, ...] = ()
    variables: tuple[str, ...] = ()


@dataclass(frozen=True)
class Scene:
    room: CleanCopy
    plan: Plan
    environ: Mapping[str, str]
    step: Step
    output: str
    tally: TestCounts | None

    @cached_property
    def errors(self) -> str:
        """The errors alone where a probe gave them: output also quotes source and passing tests."""
        messages = [error for _, error in self.tally.failures] if self.tally else []
        if not messages or any(error.strip() in ("", "test failed") for error in messages):
            messages.append(self.output)
        text = plain("\n".join(dict.fromkeys(messages))).replace(f"{self.room.copy}/", "")
        return "\n".join(line[:500] for line in text.split("\n"))

    @cached_property
    def ignored(self) -> list[str]:
        """Files of the checkout that git ignores and the run wasn't given."""
        checkout = self.plan.roots[0]
        if not is_repository(checkout):
            return []
        listing = git(
            checkout, self.environ, "ls-files", "-zoi", "--exclude-standard", "--directory"
        )
        names: list[str] = []
        for name in listing.split("\0")[:-1]:
            if name.endswith("/"):
                names += islice(_files_under(checkout, name), _MOST_PER_FOLDER)
            elif os.path.basename(name) not in CACHES and not name.endswith(".pyc"):
                names.append(name)
        return sorted(set(names) - {*self.plan.extras, *self.plan.files})

    def read(self, name: str) -> str:
        with suppress(OSError):
            if (path := self.plan.roots[0] / name).is_file():
                with path.open(encoding="utf-8", errors="replace") as file:
                    return file.read(_LARGEST_READ)
        return ""

    def lacks(self, name: str) -> Finding:
        """Ignored source is missing source; other ignored files were never meant to be shared."""
        text = f"{name} is ignored by git, so a clean copy lacks it"
        says_generated = re.search(r"(?i)generated|do not edit", self.read(name)[:400])
        if name.endswith(SOURCE) and not says_generated and not re.search(_MADE_OR_LOCAL, name):
            return Finding(text)
        return Finding(f"{text}. Add it to verify.copy_ignored", is_obstacle=True, files=(name,))


def _files_under(checkout: Path, folder: str) -> Iterator[str]:
    if os.path.basename(folder.rstrip("/")) in CACHES:
        return
    for parent, folders, files in os.walk(checkout / folder):
        is_foreign = {"pyvenv.cfg", "CACHEDIR.TAG", ".git"} & {*files, *folders}
        folders[:] = [] if is_foreign else sorted(set(folders) - CACHES)
        if not is_foreign:
            yield from (os.path.relpath(os.path.join(parent, name), checkout) for name in files)
