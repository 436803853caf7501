"""The ``[recall]`` section of the configuration."""

from dataclasses import dataclass

from scanner.settings import setting


@dataclass(frozen=True, slots=True)
class RecallSettings:
    enabled: bool = setting(True, "Whether prompts get recalled notes.", project=True)
    notes: int = setting(3, "The most notes recalled for one prompt.", project=True)
    scope: str = setting(
        "partners",
        "Whose notes a prompt can recall, besides those addressed to it.",
        choices=("own", "partners", "all"),
        project=True,
    )
    model: str = setting(
        "ibm-granite/granite-embedding-97m-multilingual-r2",
        'A sentence-transformers name or folder. With "", recall matches words only.',
    )
    idle_seconds: float = setting(1800.0, "How long an unused model stays in memory.")
    rerank: bool = setting(
        True, "Whether `mesh recall` and MCP reorder English notes with a second, 90 MB model."
    )
