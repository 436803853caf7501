import shutil

from mesh.agents.claude.memory_folders import memory_folder
from mesh.demo.stage import write
from tests.stories import ask, contract, opening


def names(stage):
    return sorted(dialog["name"] for dialog in stage.mesh("status", "--json").json["dialogs"])


def test_a_namesake_gets_its_own_name_and_none_of_the_first_ones_mail(stage, web, api):
    asked = ask(web)
    api.kill()
    shutil.rmtree(api.checkout)

    second = stage.start(stage.project("other/api"))

    assert asked not in second.opening.briefing
    assert names(stage) == ["api", "api-2", "web"]
    assert "Choose another name" in second.mesh("join", "web").stderr


def test_the_person_gives_a_fresh_clone_its_old_name_and_the_mail_of_both(stage, web, api):
    waiting, declined = ask(web), ask(web)
    api.mesh("contract", "decline", declined)
    api.kill()
    shutil.rmtree(api.checkout)
    clone = stage.start(stage.project("other/api"))
    accepted = ask(web, "api-2")
    clone.mesh("contract", "accept", accepted)

    assert clone.mesh("join", "api").exit_code == 2
    assert "`mesh forget api` first" in stage.mesh("join", "api", cwd=web.checkout).stderr
    assert stage.mesh("join", "api", cwd=clone.checkout).exit_code == 0

    assert waiting in clone.prompt()
    listed = stage.mesh("contract", "list", "--all", "--json").json["contracts"]
    assert {row["id"]: (row["receiver"], row["status"]) for row in listed} == {
        waiting: ("api", "outstanding"),
        declined: ("api", "declined"),
        accepted: ("api", "accepted"),
    }
    assert names(stage) == ["api", "web"]


def test_worktrees_are_renamed_with_their_project_and_keep_their_mail(stage, web, api):
    worktree = stage.start(stage.worktree(api.checkout, "fix"))
    asked = ask(web, "api@fix")

    api.mesh("join", "backend")

    assert names(stage) == ["backend", "backend@fix", "web"]
    assert asked in worktree.prompt()


def test_a_renamed_dialog_keeps_its_mail_and_answers_to_aliases(stage, web, api):
    earlier = ask(web)

    api.mesh("join", "backend", "--alias", "Soul")
    later = ask(web, "soul-dialog")

    heard = api.prompt()
    assert earlier in heard
    assert later in heard
    assert contract(stage, earlier)["receiver"] == "backend"


def test_a_moved_project_is_the_same_dialog_with_its_old_notes(stage, web, api):
    asked = ask(web)
    write(api.memory / "old.md", opening(giver="api", receiver="web"))
    write(api.checkout / "_OUTBOUND_TO_WEB_20270101_x.md", "schema is out")
    assert "schema is out" in web.prompt()
    api.kill()

    moved = stage.start(api.checkout.rename(stage.root / "renamed"))

    assert "schema is out" not in web.prompt()
    assert asked in moved.opening.briefing
    assert names(stage) == ["api", "web"]
    assert moved.mesh("contract", "cancel", "cnt_1").exit_code == 0


def test_mail_to_a_project_shows_in_all_its_dialogs_until_one_accepts(stage, web):
    shop = stage.start(stage.project("shop"))
    coupon = stage.start(stage.worktree(shop.checkout, "coupon"))
    asked = ask(web, "shop")
    assert asked in shop.prompt()
    assert asked in coupon.prompt()

    coupon.mesh("contract", "accept", asked)

    assert "shop@coupon accepted it" in shop.prompt()
    assert asked not in shop.hook("SessionStart", source="compact").briefing
    assert asked in coupon.hook("SessionStart", source="compact").briefing


def test_a_contract_stays_with_the_worktree_that_took_it_until_that_is_gone(stage, web, api):
    taker, other = (stage.start(stage.worktree(api.checkout, name)) for name in ("fix", "other"))
    asked = ask(web)
    assert "any dialog of api" in other.prompt()
    taker.mesh("contract", "accept", asked)

    for step in ("accept", "decline"):
        assert "api@fix has taken" in other.mesh("contract", step, asked).stderr
    assert contract(stage, asked)["status"] == "accepted"

    taker.kill()
    stage.git(api.checkout, "worktree", "remove", str(taker.checkout))
    stage.mesh("forget", "api@fix")
    assert "api@fix took it on, but is gone" in api.prompt()


def test_a_worktree_that_is_made_again_elsewhere_gets_its_mail(stage):
    shop = stage.start(stage.project("shop"))
    first = stage.worktree(shop.checkout, "coupon")
    stage.mesh("join", cwd=first)
    stage.git(shop.checkout, "worktree", "remove", str(first))
    asked = ask(shop, "shop@coupon")
    assert "checkout gone" in stage.mesh("status").stdout

    stage.git(shop.checkout, "worktree", "add", str(stage.root / "trees/coupon"), "coupon")

    assert asked in stage.start(stage.root / "trees/coupon").opening.briefing
    assert names(stage) == ["shop", "shop@coupon"]


def test_a_session_that_enters_a_worktree_becomes_its_dialog(stage, api):
    worktree = stage.worktree(api.checkout, "fix")

    api.hook("PostToolUse", tool_name="EnterWorktree", tool_input={}, cwd=str(worktree))

    assert api.mesh("inbox", "--json").json["dialog"] == "api@fix"


def test_mesh_dialog_gives_one_session_its_own_mail(stage, api):
    review = stage.start(api.checkout, MESH_DIALOG="review")

    asked = ask(api, "review")

    assert asked in review.prompt()
    assert api.prompt() == ""
    assert "the dialog api." in stage.start(api.checkout, MESH_DIALOG="API").opening.briefing


def test_neither_mail_nor_recall_crosses_a_group(stage, web, api):
    stage.mesh("join", "--group", "client", cwd=api.checkout)
    write(web.memory / "request.md", opening())
    write(web.memory / "outbound_to_all_20270101_x.md", "The zebrafish cluster is down.")

    assert api.prompt() == ""
    assert "another group" in web.prompt()
    assert web.mesh("send", "api", "hello").exit_code == 2
    assert api.mesh("join", "--group", "").exit_code == 2
    assert api.mesh("recall", "zebrafish cluster", "--all", "--json").json["hits"] == []
    assert web.mesh("recall", "zebrafish cluster", "--all", "--json").json["hits"] != []


def test_a_forgotten_dialog_is_out_of_sight_until_it_returns(stage, web, api):
    asked = ask(web, due="0s")
    api.kill()

    stage.mesh("forget", "api")

    assert names(stage) == ["web"]
    assert stage.mesh("status", "--check").exit_code == 0
    assert web.prompt() == ""
    assert asked in stage.start(api.checkout).opening.briefing


def test_status_tells_live_idle_and_closed_apart(stage, web, api):
    docs = stage.start(stage.project("docs"))
    web.prompt()
    api.prompt()
    api.stop()
    docs.kill()

    dialogs = stage.mesh("status", "--json").json["dialogs"]

    assert [(d["name"], d["state"]) for d in dialogs] == [
        ("web", "live"),
        ("api", "idle"),
        ("docs", "closed"),
    ]


def test_a_chosen_memory_directory_is_watched(stage, web):
    chosen = stage.root / "notes"
    settings = f'{{"autoMemoryDirectory": "{chosen}"}}'
    stage.start(stage.project("api", {".claude/settings.json": settings}))

    write(chosen / "request.md", opening(giver="api", receiver="web"))

    assert "cnt_1" in web.prompt()


def test_a_memory_folder_is_where_the_client_keeps_it(tmp_path):
    assert memory_folder(tmp_path, "/home/user/My.App_v2").parent.name == "-home-user-My-App-v2"
    assert memory_folder(tmp_path, "/한😀").parent.name == "----"
