"""Tell of the tests that a session's changes broke, and of what it wrongly said of them."""

from collections.abc import Iterator

from mesh.briefing.notices import Notice, Rank
from mesh.verifier.trees import Trees
from mesh.workspace import Workspace
from scanner.dialogs.directory import Dialog
from scanner.hashing import short_hash
from scanner.text.lists import some
from scanner.text.quote import inert, quoted


def turn_notices(workspace: Workspace, dialog: Dialog, trees: Trees) -> Iterator[Notice]:
    """They wake nobody, since unfinished work is often red. An edit makes them lapse."""
    checked = workspace.state.turns.checked.get(dialog.id)
    if checked is None:
        return
    texts = [
        f"Since the session began, these broke: {inert(some(one.broken), 400)}. "
        f"{quoted(one.command, 200)} shows it."
        for one in checked.differences
        if one.broken
    ]
    texts += [
        f"The session wrote {quoted(said, 150)}, but {inert(why, 400)}."
        for said, why in checked.untrue.items()
    ]
    if texts and trees.of(dialog.checkout) == checked.tree:
        for text in texts:
            subject = f"turn_{short_hash(dialog.id, checked.session, text, length=8)}"
            yield Notice(subject, "", Rank.REFUTED, text, subject)
