"""With the real clients, one prompt takes seven contracts to a green main."""

import os

from mesh.demo.stage import wait_for
from mesh.runtime import processes
from tests.e2e import whole_job
from tests.stories import PYTEST


def test_one_prompt_finishes_the_job_and_leaves_nothing_behind(stage, claude, codex, gemini):
    shop = stage.project("shop", whole_job.SHOP)
    stage.git(shop, "config", "user.name", "A")
    stage.git(shop, "config", "user.email", "a@example.com")
    cast, tools, others = whole_job.Cast(stage, shop), stage.root / "clients", {}
    tools.mkdir()
    for client in (claude, codex, gemini):
        (tools / type(client).__name__.lower()).symlink_to(client.binary)
    stage.environ["PATH"] = f"{tools}{os.pathsep}{stage.environ['PATH']}"
    models = [client.model_type() for client in (codex, gemini)]
    for client, model in zip((codex, gemini), models, strict=True):
        cast.join(model)
        others |= client.environ(model)
    claude.more_variables = others
    stage.mesh("install", "--permissions")
    stage.mesh("trust", "--workers", "3", "--land", "--work-from", "shop", cwd=shop)
    lead = claude.terminal(shop, allowed="Write")
    cast.join(lead.model)

    lead.submit("Add the seven features to the shop")

    try:
        wait_for(lambda: "The job is finished" in lead.screen, "the lead to hear of the end", 600)
        wait_for(lambda: not processes.running(stage.home, "supervisor"), "the clean-up")
    finally:
        print(stage.mesh("status").stdout, stage.mesh("log").stdout)
        for model in models:
            model.close()
    contracts = stage.mesh("contract", "list", "--all", "--json").json["contracts"]
    assert [one["landed"] for one in contracts] == [True] * 7
    assert "8 passed" in stage.run([*PYTEST.split(), "--ignore=test_given.py"], shop).stdout
    assert (shop / "NEWS").read_text() == "Documents\nTips\n"
    assert stage.git(shop, "branch", "--format=%(refname:short)") == "main\n"
    assert list(stage.root.glob("shop-*")) == []
    assert stage.mesh("status", "--json").json["needs"] == []
    assert cast.wakes <= 2 * len(contracts)
    print(f"{cast.wakes} wakes")
