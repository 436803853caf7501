"""Who may recall which note."""

import pytest

from mesh.demo.stage import write
from tests.stories import ask, configure


def recalled(stage, client, *options):
    hits = stage.mesh("recall", "walrus", "--json", *options, cwd=client.checkout).json["hits"]
    return {hit["file"].rpartition("/")[2] for hit in hits}


@pytest.fixture
def docs(stage, web, api):
    docs = stage.start(stage.project("docs"))
    for client in (web, api, docs):
        name = client.checkout.name
        write(client.memory / f"{name}.md", f"{name} walrus {name * 2} {name * 3}")
    ask(web, "api")
    return docs


@pytest.mark.parametrize(
    ("scope", "notes"),
    [
        ("own", {"api.md"}),
        ("partners", {"api.md", "web.md"}),
        ("all", {"api.md", "web.md", "docs.md"}),
    ],
)
def test_the_setting_says_how_far_a_dialog_sees(stage, api, docs, scope, notes):
    configure(stage, f'recall.scope = "{scope}"')

    assert recalled(stage, api) == notes


def test_mail_is_recalled_without_the_rest_of_its_folder(stage, api, docs):
    write(docs.memory / "_OUTBOUND_note.md", "---\nto: api\n---\nA walrus called.")

    assert recalled(stage, api) == {"api.md", "web.md", "_OUTBOUND_note.md"}


def test_nothing_crosses_a_group(stage, web, api, docs):
    stage.mesh("join", "--group", "client", cwd=web.checkout)

    assert recalled(stage, api, "--all") == {"api.md", "docs.md"}
    assert recalled(stage, web, "--all") == {"web.md"}
