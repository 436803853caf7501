"""Notes and prompts like the real ones, in any number.

The paragraphs are those of the real memory files if ``MESH_TEST_DATA`` is set, else of our manual.
"""

import json
import os
import random
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from mesh.demo.stage import write

ROOT = Path(__file__).resolve().parent.parent
NAMES = ("web", "api", "docs", "shop")

_CHARACTERS = 2300
"""The mean of the real notes."""
_CONTRACT_EVERY, _OPEN_EVERY, _CLAIM_EVERY = 50, 1000, 20


@cache
def topics() -> list[list[str]]:
    """Return the paragraphs of each source file."""
    data = os.environ.get("MESH_TEST_DATA")
    files = sorted(Path(data, "memory").rglob("*.md") if data else ROOT.glob("docs/*.md"))
    bodies = (re.sub(r"(?s)\A---.*?\n---", "", file.read_text(encoding="utf-8")) for file in files)
    split = ([p[:_CHARACTERS] for p in body.split("\n\n") if p.strip()] for body in bodies)
    return [paragraphs for paragraphs in split if paragraphs]


def topic_of(file: str) -> int:
    return int(Path(file).stem.rpartition("_")[2]) % len(topics())


def note(number: int, owner: str) -> str:
    """One in 50 holds a contract, most of them closed, and one in 20 a claim with its command."""
    chance, own = random.Random(number), topics()[number % len(topics())]
    body = [f"Seen in build {chance.getrandbits(32):08x}."]
    while sum(map(len, body)) < _CHARACTERS - 200:
        body.append(chance.choice(own if chance.random() < 0.5 else chance.choice(topics())))
    if number % _CLAIM_EVERY == 1:
        body.insert(0, f"{number % 90 + 2} tests GREEN: `python -m pytest -q`")
    words = re.findall(r"\w{3,}", " ".join(body))
    header = f"name: {'-'.join(chance.choices(words, k=3))}\n"
    header += f"description: {' '.join(chance.choices(words, k=15))}\nmetadata:\n  type: project\n"
    if number % _CONTRACT_EVERY == 0:
        receiver = chance.choice([name for name in NAMES if name != owner])
        status = "consumed" if number % _OPEN_EVERY else "outstanding"
        header += contract(f"cnt_{number:08x}", owner, receiver, status)
    return f"---\n{header}---\n\n" + "\n\n".join(body) + "\n"


def contract(name: str, giver: str, receiver: str, status: str = "outstanding") -> str:
    return (
        f"contracts:\n  - id: {name}\n    giver: {giver}\n    receiver: {receiver}\n"
        f"    deadline: 2099-01-01\n    deliverable: publish the schema\n    status: {status}\n"
    )


def write_notes(folders: dict[str, Path], count: int) -> None:
    """Share ``count`` notes out among the memory folders of the named dialogs."""
    owners = list(folders)
    for number in range(count):
        owner = random.Random(number).choice(owners)
        write(folders[owner] / f"note_{number}.md", note(number, owner))


def prompts() -> Iterator[str]:
    """Yield model-written prompts in four languages. One in 20 comes with a page of pasted text."""
    rows = (ROOT / "tests/recall/prompts.jsonl").read_bytes().splitlines()
    asked, chance = [json.loads(row)["prompt"] for row in rows], random.Random(0)
    while True:
        pasted = "\n".join(chance.choice(topics()))[:2000] if chance.random() < 0.05 else ""
        yield f"{chance.choice(asked)}\n{pasted}".strip()
