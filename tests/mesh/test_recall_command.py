import json
import subprocess
import sys

import pytest

from mesh.agents import DEFAULT
from mesh.runtime.home import Home

POOL = "The Postgres connection pool is capped at twenty."


def mesh(*arguments, stdin=""):
    command = [sys.executable, "-I", "-m", "mesh", *map(str, arguments)]
    return subprocess.run(
        command,
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        check=False,
        cwd=Home.locate().root,
    )


@pytest.fixture
def folder():
    home = Home.locate().create()
    home.config.write_text('[recall]\nmodel = ""\n', encoding="utf-8")
    folder = DEFAULT.config_folder(home) / "projects" / "-shop" / "memory"
    folder.mkdir(parents=True)
    (folder / "pool.md").write_text(POOL, encoding="utf-8")
    (folder / "style.md").write_text("Use tabs in the Makefile.", encoding="utf-8")
    return folder


def test_recall_prints_the_documented_keys(folder):
    found = json.loads(mesh("recall", "postgres pool", "--all", "--json").stdout)
    (hit,) = found["hits"]
    assert list(hit) == [
        "file",
        "dialog",
        "score",
        "passage",
        "inject",
        "claims",
        "facts",
        "unlanded_branch",
    ]
    assert (found["mode"], hit["file"], hit["inject"]) == ("lexical", str(folder / "pool.md"), True)


def test_each_line_of_input_gets_one_object(folder):
    lines = mesh("recall", "-", "--dir", folder, stdin="pool\n\ntabs\n").stdout.splitlines()
    assert [len(json.loads(line)["hits"]) for line in lines] == [1, 0, 1]


def test_explain_says_why_a_note_stays_quiet(folder):
    result = mesh("recall", "a Lisbon hotel with a rooftop pool", "--dir", folder, "--explain")
    assert "quiet: too little evidence" in result.stdout
    assert "recall is lexical" in result.stderr


@pytest.mark.parametrize(
    ("setting", "query", "why"),
    [
        ("", "ok, continue", "the prompt has no subject"),
        ("enabled = false", "postgres pool", "recall.enabled or recall.notes turns it off"),
        ("notes = 0", "postgres pool", "recall.enabled or recall.notes turns it off"),
    ],
)
def test_explain_says_why_a_prompt_gets_nothing_at_all(folder, setting, query, why):
    Home.locate().config.write_text(f'[recall]\nmodel = ""\n{setting}\n', encoding="utf-8")
    (folder / "loop.md").write_text("Continue after a failed row.", encoding="utf-8")

    assert f"quiet: {why}" in mesh("recall", query, "--dir", folder, "--explain").stdout


def test_index_counts_the_notes(folder):
    assert mesh("index", "--rebuild").stdout == "Indexed 2 notes by words.\n"
    assert json.loads(mesh("index", "--dir", folder, "--json").stdout)["total"] == 2


def test_every_real_memory_file_is_indexed_and_found(folder, test_data):
    memory = test_data / "memory"
    notes = [file for file in memory.rglob("*.md") if file.name != "MEMORY.md"]
    rows = map(json.loads, (test_data / "recall.jsonl").read_bytes().splitlines())
    asked = [row for row in rows if row["relevant"]]

    indexed = json.loads(mesh("index", "--dir", memory, "--json").stdout)
    found = mesh("recall", "-", "--dir", memory, stdin="\n".join(row["prompt"] for row in asked))

    hits = [{hit["file"] for hit in json.loads(line)["hits"]} for line in found.stdout.splitlines()]
    right = [
        any(str(memory / f) in files for f in r["relevant"])
        for r, files in zip(asked, hits, strict=True)
    ]
    assert indexed["total"] == len(notes)
    assert sum(right) > 0.7 * len(asked)


def test_bad_input_is_refused(folder):
    assert mesh("recall", " ").returncode == 2
    assert mesh("recall", "pool", "-k", 0).returncode == 2
    assert "is not a folder" in mesh("index", "--dir", folder / "pool.md").stderr
