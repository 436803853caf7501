"""The giver's or the person's word on a delivery: approve it, or reopen the contract."""

from mesh.contracts.steps import contract_and_actor, write_attempt, write_step
from mesh.dialogs.caller import Caller
from mesh.workspace import Workspace
from scanner.contracts.actors import is_reviewable, review_refusal
from scanner.contracts.model import Contract, Review
from scanner.errors import BadInput, NotPermitted


def review(
    workspace: Workspace, caller: Caller, contract_id: str, word: Review, reason: str | None = None
) -> Contract:
    contract, actor = contract_and_actor(workspace, caller, contract_id)
    if why := review_refusal(contract, actor):
        write_attempt(workspace, caller, contract, {"review": str(word)})
        raise NotPermitted(f"{contract.id} can't be {word} by this dialog: {why}.")
    if not is_reviewable(contract, word):
        what = "held or disputed" if word is Review.APPROVED else "done, or waiting for its check"
        raise BadInput(
            f"{contract.id} is {contract.status}. Only one that is {what} can be {word}."
        )
    entry = {"id": contract.id, "review": str(word), "reason": reason}
    return write_step(workspace, caller, entry, f"{contract.id} is {word}.", actor.dialog)
