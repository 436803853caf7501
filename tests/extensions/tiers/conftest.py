from tests.recall.conftest import notes

__all__ = ["notes"]
