"""What a failed trial said, and the project round it."""

import re
from dataclasses import dataclass
from functools import cached_property

from verify.explain.inventory import Inventory
from verify.files.file_types import SOURCE
from verify.run.plan import Plan
from verify.run.results.printed import plain
from verify.run.trial import Trial

_MOST_SOURCES = 3000
_LONGEST_LINE = 500
# A test may be named after the error that it handles.
_TITLE_LINE = r"\s*(?:ok \d|# Subtest: |[✔✓√] |--- PASS: |=== RUN )|.* (?:\.\.\. ok$|PASSED\b)"


@dataclass(frozen=True)
class RunEvidence:
    plan: Plan
    trial: Trial
    inventory: Inventory

    @cached_property
    def errors(self) -> str:
        """The errors alone where a report gave them: output also quotes source and passing tests.

        For a trial that only fell short, these are the reasons for its skips.
        """
        trial = self.trial
        messages = [error for _, error in trial.failures]
        is_silent = not messages or any(error.strip() in ("", "test failed") for error in messages)
        if not trial.has_failed and trial.passed:
            messages = list(trial.skips)
        elif is_silent:
            messages += [*trial.skips, trial.output]
        text = plain("\n".join(dict.fromkeys([*messages, trial.build.output])))
        lines = (line[:_LONGEST_LINE] for line in text.split("\n"))
        return "\n".join(line for line in lines if not re.match(_TITLE_LINE, line))

    @cached_property
    def sources(self) -> list[str]:
        """The text of the project's source files."""
        names = [name for name in self.plan.hashes if name.endswith(SOURCE)]
        return [self.plan.read(name) for name in names[:_MOST_SOURCES]]
