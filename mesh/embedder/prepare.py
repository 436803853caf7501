"""Have a model converted, once, by a child that takes torch's memory with it when it ends."""

import json
import subprocess
from pathlib import Path
from typing import Literal

from mesh.embedder.converted import Manifest, folder_for, read_manifest
from mesh.embedder.progress import Tell
from mesh.runtime import processes
from mesh.runtime.home import Home
from scanner.files import locked

Purpose = Literal["embedder", "reranker"]


class NotPrepared(Exception):
    """The model could not be fetched, read or written. The message says why."""


class ConverterKilled(NotPrepared):
    pass


def prepared(home: Home, purpose: Purpose, name: str, tell: Tell) -> tuple[Path, Manifest]:
    folder = folder_for(home, name)
    if manifest := read_manifest(folder, name):
        return folder, manifest
    tell("being converted: waiting for its turn")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with locked(Path(f"{folder}.lock"), timeout=-1):
        # Whoever held the lock has probably done the work.
        if manifest := read_manifest(folder, name):
            return folder, manifest
        _run_converter(home, [purpose, name, str(folder)], tell)
        if manifest := read_manifest(folder, name):
            return folder, manifest
    raise ConverterKilled("its conversion was cut short")


def _run_converter(home: Home, arguments: list[str], tell: Tell) -> None:
    command = processes.command("mesh.embedder.conversion", *arguments)
    with subprocess.Popen(
        command, env=processes.environment(home), stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as converter:
        assert converter.stdout
        for line in converter.stdout:
            news = json.loads(line)
            if "error" in news:
                raise NotPrepared(news["error"])
            tell(news["progress"])
