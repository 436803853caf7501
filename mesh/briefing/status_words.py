"""The words for people, where JSON and notes keep those of the format."""

from scanner.contracts.model import Contract


def in_words(contract: Contract) -> str:
    if contract.held:
        return "held for review"
    return contract.status.in_words
