"""One hook event as its handlers see it, and the reply that they build up."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from mesh.briefing.mailbox import Mailbox
from mesh.briefing.notices import Notice
from mesh.runtime.sessions import Session
from mesh.settings.sections import Settings
from mesh.verifier.trees import Trees
from mesh.workspace import Workspace
from scanner.dialogs.directory import Dialog
from scanner.journal.deliveries import Context

EDIT_TOOLS = ("Write", "Edit", "MultiEdit", "NotebookEdit")


@dataclass(slots=True)
class HookContext:
    workspace: Workspace
    mailbox: Mailbox
    session: Session
    dialog: Dialog
    event: dict[str, Any]
    environ: Mapping[str, str]
    now: datetime
    trees: Trees
    notices: list[Notice] = field(default_factory=list)
    """For the model. On Stop, any notice sends the turn back."""
    decision: tuple[str, str] | None = None
    """On PreToolUse: "deny" or "ask", and why."""
    wake: str | None = None
    watch_paths: list[str] = field(default_factory=list)
    query_vector: Any = None
    """The prompt's embedding, if recall made one."""

    @property
    def name(self) -> str:
        return self.text("hook_event_name")

    @property
    def settings(self) -> Settings:
        return self.workspace.settings_for(self.dialog)

    @property
    def context(self) -> Context:
        return self.workspace.state.deliveries.context(self.session.id) or Context(self.now)

    @property
    def is_subagent(self) -> bool:
        return "agent_id" in self.event

    @property
    def is_typed(self) -> bool:
        """Whether this is the person's own prompt. Wakes and finished jobs come as prompts too."""
        is_notification = self.text("prompt").lstrip().startswith("<task-notification>")
        return self.name == "UserPromptSubmit" and not (is_notification or self.is_subagent)

    @property
    def tool(self) -> str:
        return self.text("tool_name")

    @property
    def edited_file(self) -> str:
        path = self.text("tool_input", "file_path") or self.text("tool_input", "notebook_path")
        return path if self.tool in EDIT_TOOLS else ""

    def text(self, *keys: str) -> str:
        """Return the string at ``keys`` in the event, or nothing if it isn't one."""
        value: Any = self.event
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        return value if isinstance(value, str) else ""

    def tell(self, notice: Notice) -> None:
        """Add ``notice`` unless this session has heard it. A subagent has heard nothing."""
        if self.is_subagent or self.mailbox.is_unheard(notice, self.dialog, self.context):
            self.notices.append(notice)

    def decide(self, decision: str, reason: str) -> None:
        if self.decision is None or (decision, self.decision[0]) == ("deny", "ask"):
            self.decision = (decision, reason)


Handler = Callable[[HookContext], None]
