"""Converting a model. The stories use a real MiniLM cut to one layer, which converts quickly."""

import json
import os
import shutil
import signal
import subprocess
import sys

import numpy as np
import psutil
import pytest

from mesh.demo.stage import write
from mesh.doctor import machine
from mesh.embedder import client
from mesh.embedder.converted import NETWORK, TOKENIZER, VOCABULARY, folder_for, read_manifest
from mesh.embedder.light_model import LightModel
from mesh.embedder.prepare import ConverterKilled, prepared
from mesh.runtime import processes
from mesh.runtime.home import Home
from recall.settings import RecallSettings
from tests.mesh.test_embedder import ask, furnish, until
from tests.recall.conftest import injected, names

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
QUERIES = [
    "why is the database hanging under heavy load?",
    "부하가 많으면 데이터베이스 연결이 왜 대기하지?",
    "容器里的用户没有写权限",
    "  `resetKeyCache()` を呼ぶのはいつ？ 🙂\n",
    "",
]
PASSAGES = [
    "Pool\nThe Postgres connection pool is capped at 20; requests then queue.",
    "| a | b |\n|---|---|\n| `x = f(1)` | https://example.com/a?b=c |",
    " ".join(f"Step {number} copies the build to server {number % 7}." for number in range(90)),
]


def original(name):
    from sentence_transformers import SentenceTransformer

    from mesh.embedder.originals import load

    return load(SentenceTransformer, name).float()


def cosines(light, reference):
    queries = light.encode_queries(QUERIES) * reference.encode_query(
        QUERIES, normalize_embeddings=True
    )
    passages = light.encode_passages(PASSAGES) * reference.encode_document(
        PASSAGES, batch_size=1, normalize_embeddings=True
    )
    return np.concatenate([queries, passages]).sum(axis=1)


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    model, folder = original(MINILM), tmp_path_factory.mktemp("small")
    network = model[0].auto_model
    network.encoder.layer = network.encoder.layer[:1]
    network.config.num_hidden_layers = 1
    model.prompts = {"query": "question: ", "document": "note: "}
    model.save(str(folder), create_model_card=False)
    return folder


@pytest.fixture
def home(tmp_path, small, scratch_home):
    shutil.copytree(small, scratch_home / "small")
    home, _ = furnish(tmp_path)
    write(home.config, "recall.model = '~/small'\n")
    yield home
    processes.end_all(home)


def search(home, wait=True):
    return ask(home, "tabs in the Makefile?", RecallSettings(model="~/small"), wait)


def convert_here(model, folder):
    """Convert without the seconds that a new process takes to import torch."""
    from mesh.embedder.conversion.convert import convert_embedder
    from mesh.embedder.converted import write_manifest

    write_manifest(folder, str(model), convert_embedder(str(model), folder, print))
    return read_manifest(folder, str(model))


def test_the_default_model_answers_as_its_original_does():
    from mesh.embedder.originals import identity_of

    name = RecallSettings().model
    light = LightModel(*prepared(Home.locate().create(), "embedder", name, print))
    reference = original(name)

    assert cosines(light, reference).min() >= 0.995
    # So the vectors that the original stored stay in use.
    assert light.identity == identity_of(name, reference)


def test_a_model_with_prompts_and_mean_pooling_does_too(small, tmp_path):
    manifest = convert_here(small, tmp_path)

    assert cosines(LightModel(tmp_path, manifest), original(str(small))).min() >= 0.995


def test_a_garbled_or_killed_conversion_is_redone_while_prompts_go_by_words(home, scratch_home):
    name = str(scratch_home / "small")
    convert_here(name, folder_for(home, name))
    (folder_for(home, name) / NETWORK).write_bytes(b"garbage")

    until(lambda: "step 1 of 3" in search(home, wait=False).reason)
    (converter,) = processes.running(home, "converter")
    os.kill(converter.pid, signal.SIGSTOP)
    until(lambda: "being converted" in next(machine.model(home)).message)
    assert injected(search(home, wait=False).hits) == ["style.md"]

    psutil.Process(converter.pid).kill()
    heard = []
    status = client.build(home, RecallSettings(model="~/small"), progress=heard.append)

    assert (status.mode, names(search(home).hits)[0]) == ("hybrid", "style.md")
    assert "the model is being converted: step 1 of 3, reading it" in heard
    assert "converted to int8" in next(machine.model(home)).message


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
@pytest.mark.parametrize("file", [NETWORK, TOKENIZER, VOCABULARY])
def test_a_full_disk_is_not_held_against_the_model(small, tmp_path, file):
    (tmp_path / file).symlink_to("/dev/full")

    with pytest.raises(OSError, match="No space"):
        convert_here(small, tmp_path)


def test_a_conversion_whose_folder_is_deleted_counts_as_cut_short(home, scratch_home):
    name = str(scratch_home / "small")

    def delete_when_written(progress):
        if "step 3 of 3" in progress:
            shutil.rmtree(folder_for(home, name))

    with pytest.raises(ConverterKilled):
        prepared(home, "embedder", name, delete_when_written)


def test_a_converter_ends_with_the_process_that_needed_it(home):
    search(home, wait=False)
    until(lambda: processes.running(home, "converter"))
    (converter,), (model,) = processes.running(home, "converter"), processes.running(home, "model")

    os.kill(model.pid, signal.SIGKILL)

    until(lambda: not processes.is_alive(converter.pid, converter.started))
    assert not list(home.cache.glob("models/*/manifest.json"))


def test_any_garbled_or_missing_file_is_noticed(small, tmp_path):
    assert convert_here(small, tmp_path)
    for name in (NETWORK, TOKENIZER, VOCABULARY, "manifest.json"):
        file = tmp_path / name
        whole = file.read_bytes()
        for garbled in (whole[:-40], whole[:-40] + b"\xff" * 8 + whole[-32:], b"[]"):
            file.write_bytes(garbled)
            assert read_manifest(tmp_path, str(small)) is None
        file.unlink()
        assert read_manifest(tmp_path, str(small)) is None
        file.write_bytes(whole)
    assert read_manifest(tmp_path, str(small))


def test_a_conversion_is_used_again_and_not_missed_once_it_is_loaded(home, scratch_home):
    name = str(scratch_home / "small")
    folder = folder_for(home, name)
    convert_here(name, folder)
    heard = []
    client.build(home, RecallSettings(model="~/small"), progress=heard.append)
    assert not any("converted" in line for line in heard)

    shutil.rmtree(folder)
    assert search(home).mode == "hybrid"
    assert not folder.exists()


def test_new_weights_in_the_folder_are_converted_anew(small, tmp_path):
    model = shutil.copytree(small, tmp_path / "model")
    assert convert_here(model, tmp_path / "converted")

    os.utime(model / "model.safetensors", (1, 1))

    assert read_manifest(tmp_path / "converted", str(model)) is None


def test_a_conversion_that_answers_differently_is_refused(small, tmp_path):
    model = shutil.copytree(small, tmp_path / "model")
    change(model / "1_Pooling/config.json", include_prompt=False)

    assert "cosine of only" in convert_here(model, tmp_path / "converted").refusal


def test_a_model_that_cannot_be_converted_runs_on_torch(home, scratch_home):
    name = str(scratch_home / "small")
    change(scratch_home / "small/1_Pooling/config.json", pooling_mode="max")
    convert_here(name, folder_for(home, name))

    found = search(home)

    assert (found.mode, names(found.hits)[0]) == ("hybrid", "style.md")
    (model,) = processes.running(home, "model")
    assert any("libtorch" in mapped.path for mapped in psutil.Process(model.pid).memory_maps())
    assert "because its pooling is max" in next(machine.model(home)).message


def test_a_downloads_conversion_is_shared_unless_that_folder_is_no_good(tmp_path):
    code = (
        "from mesh.embedder.converted import folder_for; from mesh.runtime.home import Home;"
        "print(folder_for(Home.locate(), 'some/model'))"
    )

    def place(hub):
        environ = os.environ | {"HF_HOME": str(hub)}
        return subprocess.check_output([sys.executable, "-I", "-c", code], env=environ).decode()

    assert place(tmp_path / "hub").startswith(str(tmp_path / "hub"))
    assert place(write(tmp_path / "file", "")).startswith(str(Home.locate().cache))


def test_telemetry_is_off_before_onnx_runtime_is_imported(tmp_path, monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY", raising=False)
    # The real library would start reporting if this test failed.
    write(tmp_path / "onnxruntime.py", "import os; exit(os.getenv('ORT_DISABLE_TELEMETRY', 'on'))")
    code = "from mesh.embedder.network import Network; Network(None)"

    done = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, capture_output=True, check=False
    )

    assert done.stderr == b"1\n"


def change(file, **values):
    write(file, json.dumps(json.loads(file.read_bytes()) | values))
