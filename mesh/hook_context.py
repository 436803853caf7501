"""What a hook's handlers are given, and what they may return."""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from mesh.briefing.mailbox import Mailbox
from mesh.briefing.notices import Notice
from mesh.events import Decision, Event, Origin, Remark, Wake, Watch
from mesh.runtime.sessions import Session
from mesh.settings.sections import Settings
from mesh.verifier.trees import Trees
from mesh.workspace import Workspace
from recall.hits import Found
from scanner.dialogs.checkouts import Place, locate
from scanner.dialogs.directory import Dialog
from scanner.journal.deliveries import Context

Effect = Notice | Decision | Remark | Wake | Watch


@dataclass(slots=True)
class HookContext:
    workspace: Workspace
    mailbox: Mailbox
    session: Session
    dialog: Dialog
    origin: Origin
    now: datetime
    trees: Trees
    told: tuple[Notice, ...] = ()
    """What the handlers so far have returned for the briefing. The dispatcher keeps this."""
    found: Found | None = None
    """The search for this prompt, once it has been made."""
    verified: tuple[str, ...] = ()
    """The project's notes in which a claim was verified since the session's last briefing."""

    @property
    def settings(self) -> Settings:
        return self.workspace.settings_for(self.dialog)

    @property
    def context(self) -> Context:
        return self.workspace.state.deliveries.context(self.session.id) or Context(self.now)

    @property
    def place(self) -> Place:
        """Where the work is being done: the dialog's checkout, or another of its worktrees."""
        return self.place_of(self.origin.cwd)

    def place_of(self, folder: str) -> Place:
        own = Place(self.dialog.checkout, self.dialog.project)
        found = locate(Path(folder)) if os.path.isabs(folder) and folder != own.checkout else own
        return found if found.project == own.project else own

    @property
    def is_subagent(self) -> bool:
        return self.origin.subagent is not None

    def is_unheard(self, notice: Notice) -> bool:
        """Whether ``notice`` would go into the briefing. A subagent has heard nothing."""
        if notice.repeats or self.is_subagent:
            return True
        return self.mailbox.is_unheard(notice, self.dialog, self.context)


Handler = Callable[[HookContext, Any], Iterable[Effect] | None]
"""Takes the kind of event that it stands under in a `Table`."""

Table = Mapping[type[Event], tuple[Handler, ...]]


@dataclass(frozen=True, slots=True)
class Hooks:
    """An extension's handlers. Each step runs for every extension before the next step begins."""

    early: Table = field(default_factory=dict)
    """These prepare for the others, or revise what the core has to say."""
    main: Table = field(default_factory=dict)
    late: Table = field(default_factory=dict)
    """These fill the room that is left in the briefing."""
