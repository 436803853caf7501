"""The words for people, where JSON and notes keep those of the format."""

from scanner.contracts.model import Contract, Status

_WORDS = {Status.CONSUMED: "done", Status.DELIVERED: "waiting for its check"}


def in_words(contract: Contract) -> str:
    if contract.held:
        return "held for review"
    return _WORDS.get(contract.status, str(contract.status))
