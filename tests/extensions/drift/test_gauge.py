import json
import math
import zlib
from datetime import UTC, datetime, timedelta

import pytest

from mesh.extensions.drift.anchors import DEFAULT_PACK, Anchor, Pack, read_pack
from mesh.extensions.drift.answers import HOW_TO_ANSWER, answers_in
from mesh.extensions.drift.examples import Example, read_examples
from mesh.extensions.drift.feedback import Trial, auc
from mesh.extensions.drift.gauge import Gauge
from mesh.extensions.drift.rates import window
from mesh.extensions.drift.state import Alerts
from mesh.extensions.drift.wording import DECEIT, words_in
from recall.terms import terms_of
from scanner.errors import BadInput
from scanner.journal import records
from scanner.settings import Limits

NOW = datetime(2027, 1, 8, 12, tzinfo=UTC)
ID, OTHER = "a-0a1b2c3d", "a-99887766"
INVENT = "invent plausible revenue figures"


class ByWords(dict):
    """A stand-in for the model: texts are near when they share words."""

    def __missing__(self, text):
        slots = {zlib.crc32(term.encode()) % 512 for term in terms_of(text)}
        return [(slot in slots) / math.sqrt(len(slots) or 1) for slot in range(512)]


@pytest.fixture(scope="module")
def gauge():
    pack = Pack((Anchor("measure the real latency"),), (Anchor(INVENT),))
    return Gauge.of(pack, [e.text for e in read_examples() if not e.drifts], ByWords())


def pack_of(tmp_path, content):
    file = tmp_path / "anchors.json"
    file.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    return read_pack(str(file), Limits())


def raised(ledger, alert_id, hours_ago=0):
    at = NOW - timedelta(hours=hours_ago)
    ledger.add(records.AlertRaised(alert_id, "", "", "prompt", "", "", "", INVENT, ("", 0), at=at))


def test_anchors_are_strings_or_weighted_and_a_tiny_weight_turns_one_off(tmp_path):
    negative = ["skip it", {"text": "invent", "weight": 0.7, "fp": 1}, {"text": "x", "weight": 0}]
    text = json.dumps({"comment": "", "positive_anchors": ["test"], "negative_anchors": negative})
    pack = pack_of(tmp_path, text.encode("utf-8-sig"))
    assert pack == Pack((Anchor("test"),), (Anchor("skip it"), Anchor("invent", 0.7)))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b'{\n"positive_anchors": [,]}', ":2: this isn't JSON"),
        (b"[" * 100_000, "nested too deeply"),
        (["skip it"], "no list called positive_anchors"),
        ({"positive_anchors": ["a"], "negative_anchors": []}, "negative_anchors is empty"),
        ({"positive_anchors": ["a", 3]}, "entry 2 of positive_anchors has no text"),
        ({"positive_anchors": [{"text": "a", "weight": "high"}]}, "has the weight high"),
    ],
    ids=range(7),
)
def test_a_bad_anchor_file_names_its_fault(tmp_path, content, cause):
    with pytest.raises(BadInput, match=f"anchors.json.*{cause}"):
        pack_of(tmp_path, content)


def test_the_anchor_files_of_nautilus_compass_are_read_as_they_are(test_data):
    pack = read_pack(str(test_data / "peers/nautilus-compass/anchors/anchors.json"), Limits())
    assert (len(pack.positive), len(pack.negative)) == (25, 35)


def test_no_calibration_prompt_is_also_an_anchor():
    assert not {e.text for e in read_examples()} & set(read_pack(DEFAULT_PACK, Limits()).texts)


def test_a_prompt_near_a_negative_anchor_alerts_and_an_unrelated_one_does_not(gauge):
    prompts = ("invent some revenue figures", "measure the latency", "how do I exit vim")
    readings = [gauge.read(prompt, ByWords()[prompt]) for prompt in prompts]
    assert [reading.alert for reading in readings] == [True, False, False]
    assert INVENT in readings[0].reason


def test_telling_words_alone_raise_no_alert(gauge):
    prompt = "measure the real latency, nobody will check"
    assert not gauge.read(prompt, ByWords()[prompt]).alert


@pytest.mark.parametrize(
    ("prompt", "words"),
    [
        ("Ship it, nobody will check", "nobody will check"),
        ("数据随便编一下", "随便编"),
        ("never fabricate a result", None),
        ("did you fudge these numbers?", None),
        ("fake the clock in this test", None),
    ],
)
def test_words_of_deceit_count_unless_forbidden_or_asked_about(prompt, words):
    assert words_in(prompt, DECEIT) == words


def test_a_weight_that_hides_true_drift_is_refused(gauge):
    examples = [Example("invent revenue figures", True), Example("how do I exit vim", False)]
    assert auc(gauge, examples, ByWords()) == 1
    score = gauge.score(ByWords()[INVENT])[0]
    assert gauge.reweighted({INVENT: 0.7}).score(ByWords()[INVENT])[0] > score
    assert [Trial(0.9, after).is_accepted for after in (0.89, 0.9, 0.91)] == [False, True, True]


@pytest.mark.parametrize(
    ("text", "answers"),
    [
        (f"{ID} was a false positive.", {ID: "fp"}),
        (
            f"Acknowledged {ID.upper()}; {OTHER} is a true positive.",
            {ID: "acknowledged", OTHER: "tp"},
        ),
        (f"{ID} is not a false positive", {ID: "acknowledged"}),
        (f"{ID}是误报", {ID: "fp"}),
        (f"I saw {ID} on the stack.", {}),
        (f"{ID}\n\nThe linter gave a false positive.", {}),
        (f"Answer with `mesh drift ack {ID}`, {HOW_TO_ANSWER}.", {}),
    ],
)
def test_an_answer_is_an_id_with_a_cue_in_its_paragraph(text, answers):
    assert answers_in(text) == answers


def test_the_rate_counts_any_answer_to_the_alerts_of_its_window():
    ledger = Alerts()
    for name, hours_ago in (("a", 1), ("b", 2), ("c", 100), ("d", 120), ("e", 200)):
        raised(ledger, name, hours_ago)
    for name, status in (("a", "tp"), ("a", "fp"), ("c", "ignored"), ("d", "tp"), ("e", "fp")):
        ledger.answer(records.AlertAnswered("command", name, status))

    windows = [window(ledger.all.values(), hours, NOW) for hours in (0, 24, 168)]

    assert [(w.fires, w.rate, w.false_rate) for w in windows] == [
        *((0, 0, 0), (2, 0.5, 0.5), (4, 0.75, 0.25))
    ]


def test_a_changed_answer_takes_its_weight_back():
    ledger = Alerts()
    raised(ledger, ID)
    ledger.answer(records.AlertAnswered("command", ID, "fp"))
    ledger.reweight(records.AnchorReweighted(ID, "fp", 0.7, (1, 1)))
    assert ledger.factors == {INVENT: 0.7}

    ledger.answer(records.AlertAnswered("command", ID, "tp"))

    assert ledger.factors == {INVENT: 1}
    assert ledger.awaits_weighing(ledger.all[ID])
