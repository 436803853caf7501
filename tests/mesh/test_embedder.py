"""The embedder with its real model. The tests share one, and each leaves it working."""

import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

import psutil
import pytest

from benchmarks.recall import catalogued
from mesh.demo.stage import write
from mesh.doctor import machine
from mesh.embedder import client
from mesh.embedder.model_files import PINNED, RERANKER, bytes_fetched, folder_of, has_weights
from mesh.embedder.network import Network
from mesh.embedder.prepare import prepared
from mesh.embedder.rerank_client import judge_for
from mesh.embedder.reranker import best_logits
from mesh.runtime import processes
from mesh.runtime.home import Home
from recall.hits import Scope
from recall.settings import RecallSettings
from tests.recall.conftest import HANDOFFS, TALK, Notes, injected, names

SETTINGS = RecallSettings()
HANGING = "why is the database hanging under heavy load?"


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def ask(home, query, settings=SETTINGS, wait=True):
    return client.search(home, settings, query, Scope(None), 3, wait=wait)


def furnish(root):
    home = Home(root / "mesh", {"CLAUDE_CONFIG_DIR": str(root / "claude")}).create()
    notes = Notes(root / "notes", home.cache)
    notes.write(
        "shop/pool.md", "The Postgres connection pool is capped at 20; requests then queue."
    )
    notes.write("shop/style.md", "Use tabs in the Makefile and spaces everywhere else.")
    notes.write("shop/logo.md", "The logo is teal and must keep its margin.")
    notes.scan()
    return home, notes


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    home, notes = furnish(tmp_path_factory.mktemp("embedder"))
    processes.register(home, "sidecar")
    yield home, notes
    processes.end(processes.running(home))


def test_a_cold_prompt_is_answered_by_words(shared):
    found = ask(shared[0], "tabs in the Makefile?", wait=False)
    assert injected(found.hits) == ["style.md"]


@pytest.mark.parametrize("query", [HANGING, "부하가 많으면 데이터베이스 연결이 왜 대기하지?"])
def test_a_tiny_store_answers_by_meaning(shared, query):
    found = ask(shared[0], query)
    assert (found.mode, injected(found.hits)) == ("hybrid", ["pool.md"])


def test_unrelated_and_trivial_prompts_get_nothing(shared):
    assert injected(ask(shared[0], "how do I exit vim").hits) == []
    assert ask(shared[0], "ok continue", wait=False).hits == []


@pytest.fixture
def ask_folder(shared, tmp_path):
    def ask_folder(folder, query):
        store = catalogued(shared[0], folder)
        settings = replace(SETTINGS, rerank=False)
        found = client.search(shared[0], settings, query, Scope(None), 3, wait=True, store=store)
        assert found.mode == "hybrid"
        return found.hits

    return ask_folder


def test_a_plain_paraphrase_finds_its_note_among_four(ask_folder, tmp_path):
    pool = "The Postgres pool is capped at 20 connections; past that, queries queue until they "
    write(tmp_path / "pool.md", pool + "time out.")
    write(tmp_path / "style.md", "Use tabs in the Makefile and spaces everywhere else.")
    write(tmp_path / "logo.md", "The logo is teal and must keep its margin.")
    write(tmp_path / "deploy.md", "Releases go out on Tuesdays after the smoke test.")

    assert injected(ask_folder(tmp_path, HANGING)) == ["pool.md"]


def test_talk_about_the_conversation_gets_no_note_but_the_same_words_about_work_do(
    ask_folder, tmp_path
):
    for name, text in HANDOFFS.items():
        write(tmp_path / name, text)

    for talk in (*TALK, "뭘 바꿨어?", "你改了什么？", "今の状況は？", "¿qué has cambiado?"):
        assert injected(ask_folder(tmp_path, talk)) == [], talk
    assert injected(ask_folder(tmp_path, "what did you change in the importer?"))[0] == "import.md"


def test_a_command_gets_the_note_that_answers_before_the_one_that_echoes(shared, tmp_path):
    write(tmp_path / "echo.md", "Many think that the pool allows reuse of connections.")
    write(tmp_path / "answer.md", "The pool is capped at 20 connections.")
    search = partial(
        client.search,
        shared[0],
        query="how many connections does the pool allow?",
        scope=Scope(None),
        k=2,
        store=catalogued(shared[0], tmp_path),
    )

    assert names(search(SETTINGS, wait=True).hits) == ["answer.md", "echo.md"]
    assert names(search(SETTINGS, wait=False).hits) == ["echo.md", "answer.md"]
    assert names(search(RecallSettings(rerank=False), wait=True).hits) == ["echo.md", "answer.md"]


def test_the_reranker_stops_when_its_time_is_up(shared):
    network = Network(prepared(shared[0], "reranker", RERANKER, print)[0])
    notes = [["Pools are for swimming."], ["The logo is teal.", "The pool is capped at 20."]]

    wrong, right = best_logits(network, "what is the pool capped at?", notes, seconds=60)

    assert right > 0 > wrong
    assert best_logits(network, "what is the pool capped at?", notes, seconds=0) == [wrong]


def test_without_the_reranker_a_search_goes_on_and_doctor_says_so(shared, tmp_path, monkeypatch):
    converted = prepared(shared[0], "embedder", SETTINGS.model, print)[0]
    (tmp_path / "hf/assets/dialog-mesh").mkdir(parents=True)
    (tmp_path / "hf/assets/dialog-mesh" / converted.name).symlink_to(converted)
    monkeypatch.setenv("HF_HOME", str(tmp_path / "hf"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    home, _ = furnish(tmp_path)
    try:
        found = ask(home, HANGING)
    finally:
        processes.end_all(home)

    assert (found.mode, injected(found.hits)) == ("hybrid", ["pool.md"])
    assert judge_for(home, SETTINGS, HANGING, print) is None
    assert next(machine.model(home)).message.startswith("searches aren't reranked: ")


def test_a_huge_prompt_with_broken_text_is_cut(shared):
    assert names(ask(shared[0], "\ud800 " + "x " * 10**6 + HANGING).hits) != []


def test_a_new_note_is_found_by_words_at_once_and_then_by_meaning(shared):
    home, notes = shared
    notes.write("shop/cert.md", "The TLS certificate expires every 90 days; renew it by hand.")
    notes.scan()
    assert names(ask(home, "renew the TLS certificate", wait=False).hits)[0] == "cert.md"
    until(lambda: "cert.md" in injected(ask(home, "https is no longer valid", wait=False).hits))


def test_encode_and_status(shared):
    home, _ = shared
    vectors = client.encode(home, ["one", "two", "three"], wait=True)
    assert [round(sum(x * x for x in vector), 2) for vector in vectors] == [1, 1, 1]
    until(lambda: (now := client.status(home, SETTINGS)).indexed == now.total and not now.reason)
    assert {process.role for process in processes.running(home)} >= {"embedder", "model"}


def test_no_process_that_stays_has_torch_or_a_port(shared):
    home, _ = shared
    ask(home, HANGING)
    for role in ("embedder", "model"):
        (process,) = (psutil.Process(ours.pid) for ours in processes.running(home, role))
        libraries = " ".join(mapped.path for mapped in process.memory_maps())
        assert "libtorch" not in libraries
        assert ("onnxruntime" in libraries) == (role == "model")
        assert process.net_connections("inet") == []
    assert processes.running(home, "converter") == []


def test_a_deleted_cache_heals_while_it_runs(shared):
    home, notes = shared
    shutil.rmtree(home.cache, ignore_errors=True)
    notes.scan()
    assert injected(ask(home, HANGING).hits) == ["pool.md"]


@pytest.mark.parametrize("role", ["embedder", "model"])
def test_a_frozen_process_holds_no_prompt_and_the_model_is_replaced(shared, role):
    home, _ = shared
    ask(home, HANGING)
    (frozen,), (model,) = processes.running(home, role), processes.running(home, "model")
    os.kill(frozen.pid, signal.SIGSTOP)
    found = ask(home, "tabs in the Makefile?", wait=False)
    assert (found.mode, injected(found.hits)) == ("lexical", ["style.md"])
    until(lambda: not processes.is_alive(model.pid, model.started))
    assert injected(ask(home, HANGING).hits) == ["pool.md"]


def test_an_idle_model_is_unloaded(shared):
    home, _ = shared
    ask(home, HANGING)
    home.config.write_text("[recall]\nidle_seconds = 1\n", encoding="utf-8")
    until(lambda: not processes.running(home, "model"))
    home.config.unlink()
    assert processes.running(home, "embedder")


def test_a_missing_model_is_reported_and_the_embedder_then_leaves(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    home, _ = furnish(tmp_path)
    settings = RecallSettings(model=str(tmp_path / "no-model"))
    home.config.write_text(f"[recall]\nmodel = '{settings.model}'\n", encoding="utf-8")
    found = ask(home, "tabs in the Makefile?", settings)
    assert (found.mode, injected(found.hits)) == ("lexical", ["style.md"])
    until(lambda: not processes.running(home))
    assert client.status(home, settings).reason == found.reason
    assert "can't load the model" in found.reason


@pytest.fixture
def snapshot(shared, tmp_path, monkeypatch):
    """The model's files, in a hub cache of the test's own."""
    ask(shared[0], HANGING)
    cached = f"hub/models--{SETTINGS.model.replace('/', '--')}"
    shutil.copytree(Path(os.environ["HF_HOME"], cached), tmp_path / "hf" / cached, symlinks=True)
    monkeypatch.setenv("HF_HOME", str(tmp_path / "hf"))
    return tmp_path / "hf" / cached / "snapshots" / PINNED[SETTINGS.model]


@pytest.mark.parametrize("lacking", ["tokenizer.json", "1_Pooling/config.json"])
def test_an_interrupted_download_is_taken_up_and_shows_its_progress(
    snapshot, tmp_path, monkeypatch, lacking
):
    (snapshot / lacking).unlink()
    home, _ = furnish(tmp_path)
    heard = []
    # A hub that never answers keeps the download under way.
    with socket.create_server(("127.0.0.1", 0)) as hub:
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{hub.getsockname()[1]}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)

        def is_past_loading():
            heard.append(ask(home, "tabs in the Makefile?", wait=False))
            return "download" in heard[-1].reason or "can't load" in heard[-1].reason

        try:
            until(is_past_loading)
        finally:
            processes.end_all(home)

    assert re.fullmatch(r"the model is being downloaded: [1-9]\d\d MB so far", heard[-1].reason)
    assert (heard[-1].mode, injected(heard[-1].hits)) == ("lexical", ["style.md"])


def test_a_models_folder_is_found_as_the_person_spells_it(tmp_path, scratch_home):
    home, real = Home(tmp_path / "mesh").create(), tmp_path / "real"
    real.mkdir()
    for place in (scratch_home / "small", home.root / "models/small"):
        place.parent.mkdir(exist_ok=True)
        place.symlink_to(real)
    for name in ("~/small", "models/small", "./models/small", str(real)):
        assert folder_of(home, name).resolve() == real.resolve()
    assert folder_of(home, SETTINGS.model) is None


def test_what_a_broken_download_left_is_neither_progress_nor_weights(tmp_path, monkeypatch):
    monkeypatch.setenv("SENTENCE_TRANSFORMERS_HOME", str(tmp_path))
    cached = tmp_path / "models--some--model"
    for name, size, modified in (("a", 1, 10), ("b.incomplete", 20, 10), ("c.incomplete", 300, 30)):
        os.utime(write(cached / "blobs" / name, "x" * size), (modified, modified))
    write(cached / ".no_exist/revision/model.safetensors", "")

    assert (bytes_fetched("some/model", since=20), has_weights("some/model")) == (301, False)


def test_the_client_imports_nothing_heavy():
    code = "import sys, mesh.embedder.client; print({'numpy', 'faiss', 'torch'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-I", "-c", code]).strip() == b"set()"
