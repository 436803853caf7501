"""The words for people, where JSON and notes keep those of the format."""

from scanner.contracts.model import Contract, Status


def in_words(contract: Contract) -> str:
    if contract.disputed:
        return "disputed"
    if contract.held:
        return "held for review"
    if contract.sent_back:
        return "sent back"
    if contract.status is not Status.CONSUMED:
        return contract.status.in_words
    if contract.strength:
        return f"done, {contract.strength}"
    return "done" if contract.check else "done on its word"
