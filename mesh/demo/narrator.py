"""Tell the demo's story, and check that what it shows is true."""

from collections.abc import Callable
from dataclasses import dataclass

from mesh.demo.stage import Result
from scanner.errors import MeshError


@dataclass(frozen=True, slots=True)
class Narrator:
    scene: Callable[[str], None]
    line: Callable[[str], None]
    quote: Callable[[str], None]
    wait: Callable[[str], None]
    """Shows what long work is going on."""

    def show(self, command: str, result: Result) -> None:
        self.line(f"$ {command}")
        self.quote(result.stdout)


def expect(condition: bool, fault: str) -> None:
    if not condition:
        raise MeshError(f"the story went wrong: {fault}.")
