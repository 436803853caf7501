import zlib

import numpy as np
import pytest

from recall.embedding import Embedding
from recall.hits import Scope
from recall.scale import Scale
from recall.schema import Selection
from recall.vector_cache import VectorCache


class StandIn:
    """Gives each text a random direction, and remembers what it was asked."""

    def __init__(self, identity="stand-in"):
        self.identity, self.asked = identity, []

    def encode_passages(self, texts):
        self.asked += texts
        rows = np.array(
            [np.random.default_rng(zlib.crc32(t.encode())).normal(size=32) for t in texts]
        )
        return (rows / np.linalg.norm(rows, axis=1, keepdims=True)).astype(np.float32)


@pytest.fixture
def embed(notes):
    cache = VectorCache(notes.store)

    def embed(encoder, embedding=None):
        notes.catch_up()
        embedding = embedding or Embedding(encoder, Scale(32, 0.0, 1.0), cache)
        embedding.follow(notes.index, 0)
        while embedding.embed(notes.index, Selection(None), 0):
            pass
        return embedding

    yield embed
    cache.close()


def test_an_edit_embeds_what_changed_and_a_rename_or_restart_nothing(notes, embed):
    path, encoder = notes.write("shop/a.md", "# A\nfirst\n## B\nsecond"), StandIn()
    embedding = embed(encoder)
    encoder.asked.clear()
    notes.write("shop/a.md", "# A\nfirst\n## B\nchanged")
    embed(encoder, embedding)
    path.rename(path.with_name("b.md"))
    assert embed(encoder, embedding).embedded == embed(encoder).embedded == 3
    assert encoder.asked == ["A: B\nchanged"]


def test_another_model_embeds_everything_again(embed):
    first, second = StandIn(), StandIn("other")
    embed(first)
    embed(second)
    assert sorted(second.asked) == sorted(first.asked) != []


def test_the_nearest_notes_are_sought_within_the_scope_after_removals(notes, embed):
    others = [notes.write(f"other/{number}.md", f"text {number}") for number in range(200)]
    encoder = StandIn()
    embedding = embed(encoder)
    for path in others[:100]:
        path.unlink()
    embed(encoder, embedding)
    query = encoder.encode_passages(["text 150"])[0]
    (nearest,) = embedding.closeness(query, Selection(None), [], 1).values()
    assert nearest == [pytest.approx(1, abs=0.01)]
    shop = notes.index.read(lambda now: now.select(Scope(frozenset({str(notes.root / "shop")}))))
    assert [shop.holds(note) for note in embedding.closeness(query, shop, [], 2)] == [True, True]


def test_notes_that_share_their_text_are_all_embedded_once(notes, embed):
    for number in range(20):
        notes.write(f"shop/{number}.md", f"# Pool\nversion {number % 7 * (number % 3)}")
    encoder = StandIn()

    embedding = embed(encoder)

    assert (embedding.embedded, embedding.waiting(Selection(None))) == (notes.index.count(), 0)
    assert len(encoder.asked) == len(set(encoder.asked))
