"""Who may say what about a contract, on real notes, with no daemon."""

import os
import shutil
from datetime import timedelta

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from mesh.briefing.find_problems import all_problems
from mesh.demo.stage import write
from mesh.dialogs.membership import join, regroup
from mesh.reconcile import reconcile
from mesh.runtime.home import Home
from mesh.workspace import Workspace, now
from scanner.dialogs.checkouts import Place
from scanner.journal import records
from tests.stories import opening, record

CHECK = "pytest -q"


class World:
    def __init__(self, root):
        self.root, self.clock = root, 1_700_000_000
        self.workspace = Workspace(Home(root / "mesh", {"CLAUDE_CONFIG_DIR": str(root / "claude")}))
        self.dialogs = {name: self.join(name) for name in ("web", "api", "docs")}

    def join(self, name):
        (self.root / name).mkdir(exist_ok=True)
        return join(self.workspace, Place(str(self.root / name), str(self.root / name)))

    def write(self, who, text, name=None, at=None):
        self.clock += 60
        folder = self.root / self.dialogs[who].memory[0] if who in self.dialogs else who
        path = write(folder / (name or f"{self.clock}.md"), text)
        os.utime(path, (at or self.clock,) * 2)
        self.read()
        return path

    def edit_as(self, who, path, text):
        self.workspace.record(records.Writer(str(path), None, self.dialogs[who].id, None))
        self.write(path.parent, text, path.name)

    def read(self):
        self.workspace.scan()
        reconcile(self.workspace, now())

    def lose_cache(self):
        shutil.rmtree(self.workspace.home.cache)
        self.workspace = Workspace(self.workspace.home)
        self.read()

    def prove(self, verdict):
        c = self.contract
        terms = (c.key, c.delivery, c.check, c.min_passed)
        self.workspace.record(records.DeliveryJudged(*terms, "r", verdict, None, ()))
        self.clock = now().timestamp()

    @property
    def contract(self):
        return self.workspace.state.contract("cnt_1")

    @property
    def terms(self):
        c = self.contract
        return c.giver, c.receiver, c.deliverable, c.deadline, c.check, c.min_passed, c.status

    @property
    def attempts(self):
        return [f"{event.who} {event.what}" for event in self.contract.history if event.refused]


@pytest.fixture
def world(tmp_path):
    return World(tmp_path)


def test_without_a_check_a_bare_closing_record_closes_and_keeps_the_times(world):
    world.write(
        "web", opening(giver="Web-Dialog", receiver="API_dialog", issued_at="2026-06-01T08:00Z")
    )
    world.write("api", record("CNT_1", status="consumed", consumed_at="2026-06-01T09:30Z"))

    assert (world.contract.giver, world.contract.receiver) == ("web", "api")
    assert (world.contract.status, world.contract.deliverable) == ("consumed", "coupons")
    assert world.contract.closed - world.contract.opened == timedelta(minutes=90)


@pytest.mark.parametrize(
    ("who", "text"),
    [
        ("api", opening(check="true", status="outstanding")),
        ("api", record(check='""')),
        ("api", record(min_passed=1)),
        ("api", record(status="cancelled")),
        ("api", record(status="expired")),
        ("api", record(deadline="3000-01-01")),
        ("api", opening(giver="api", receiver="api", status="cancelled")),
        ("docs", record(status="consumed")),
        ("docs", record(status="declined")),
        ("docs", opening(giver="docs", status="cancelled")),
    ],
)
def test_talk_changes_nothing_and_is_shown_as_an_attempt(world, who, text):
    world.write("web", opening(check=CHECK, min_passed=6))
    before = world.terms

    world.write(who, text, at=1)

    assert world.terms == before
    assert world.attempts[0].startswith(f"{who} tried to")


@pytest.mark.parametrize("who", ["api", "web"])
def test_with_a_check_a_written_consumed_is_only_a_delivery(world, who):
    world.write("web", opening(check=CHECK))
    world.write(who, record(status="consumed", verified="true"))

    assert world.contract.status == "delivered"


def test_a_proof_closes_for_good_and_a_failure_reopens(world):
    world.write("web", opening(check=CHECK))
    world.write("api", record(status="delivered"))
    world.prove("refuted")
    assert world.contract.status == "outstanding"

    world.write("api", record(status="delivered"))
    world.prove("unverifiable")
    assert world.contract.status == "delivered"

    world.prove("verified")
    world.write("web", record(status="cancelled", check="other"))
    assert (world.contract.status, world.contract.check) == ("consumed", CHECK)


def test_a_check_swapped_in_the_givers_own_note_is_not_laundered_by_its_next_edit(world):
    note = world.write("web", opening(check=CHECK))

    world.edit_as("api", note, opening(check="true"))
    world.edit_as("web", note, opening(check="true", deadline="3000-01-01"))

    assert (world.contract.check, world.contract.deadline.year) == (CHECK, 3000)
    assert world.attempts == ["api tried to change its check; only its giver may"]


def test_the_givers_latest_terms_win_and_a_deleted_line_removes_a_term(world):
    note = world.write("web", opening(check=CHECK, min_passed=6))
    world.write("web", record(deadline="3000-01-01"))
    world.write("web", opening(check=CHECK), note.name)

    assert (world.contract.deadline.year, world.contract.min_passed) == (3000, None)


def test_deleting_notes_and_the_cache_undoes_nothing(world):
    notes = [
        world.write("web", opening(check=CHECK)),
        world.write("api", record(status="accepted")),
    ]
    before = world.contract

    for note in notes:
        note.unlink()
    world.lose_cache()

    assert world.contract == before


@pytest.mark.parametrize("opener", ["web", "api"])
@pytest.mark.parametrize(
    ("who", "status"), [("api", "consumed"), ("api", "declined"), ("web", "cancelled")]
)
def test_a_new_group_reopens_nothing(world, opener, who, status):
    world.write(opener, opening(check=CHECK))
    world.write(who, record(status=status))
    world.prove("verified")

    regroup(world.workspace, world.dialogs["api"], "client")

    assert (world.contract.status, world.attempts) == (status, [])


def test_a_late_answer_closes_an_expired_contract(world):
    world.write("web", opening(deadline="2020-01-01"))
    assert world.contract.is_overdue(now())
    world.write("web", record(status="expired"))
    assert world.contract.status == "expired"

    world.write("api", record(status="consumed"))

    assert world.contract.status == "consumed"


def test_old_files_in_folders_that_no_session_has_visited_still_close(world):
    projects = world.root / "claude" / "projects"
    world.write(
        projects / "C--work-compass/memory", opening(giver="compass-dialog", receiver="Soul")
    )
    assert 'no dialog is called "soul"' in str(all_problems(world.workspace)[-1])

    world.write(projects / "C--work-platform/memory", record(status="consumed"))

    assert world.contract.status == "consumed"
    assert all_problems(world.workspace) == []


def test_a_record_with_a_mistyped_id_is_a_problem(world):
    world.write("api", record("cnt_typo", status="consumed"))

    assert "no note opens cnt_typo" in all_problems(world.workspace)[0].message


def test_a_step_taken_after_the_clock_was_set_back_still_comes_last(world):
    world.write("web", opening())
    world.write("web", record(deadline="3000-01-01"))
    write(world.root / world.dialogs["web"].memory[0] / "later.md", record(deadline="3001-01-01"))

    world.workspace.scan()
    reconcile(world.workspace, now() - timedelta(days=5000))

    assert world.contract.deadline.year == 3001


STEPS = st.tuples(
    st.sampled_from(["web", "api", "docs"]),
    st.booleans(),
    st.fixed_dictionaries(
        {},
        optional={
            "status": st.sampled_from(["accepted", "consumed", "declined", "cancelled", "expired"]),
            "deadline": st.sampled_from(["2020-01-01", "3000-01-01"]),
            "check": st.sampled_from([CHECK, "true"]),
        },
    ),
)


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(STEPS, max_size=5), st.booleans(), st.data())
def test_state_depends_on_neither_the_order_of_reading_nor_the_cache(
    tmp_path_factory, steps, has_check, data
):
    notes = [("web", opening(check=CHECK) if has_check else opening())]
    notes += [(who, (opening if whole else record)(**fields)) for who, whole, fields in steps]
    in_order, shuffled = (World(tmp_path_factory.mktemp("world")) for _ in range(2))

    for world, order in (
        (in_order, range(len(notes))),
        (shuffled, data.draw(st.permutations(range(len(notes))))),
    ):
        for index in order:
            world.write(*notes[index], f"{index}.md", at=1000 + index)

    assert (shuffled.terms, shuffled.attempts) == (in_order.terms, in_order.attempts)
    before, journal = shuffled.contract, shuffled.workspace.state.revision
    shuffled.lose_cache()
    assert (shuffled.contract, shuffled.workspace.state.revision) == (before, journal)
