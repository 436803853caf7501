"""Runs that may reach local services get what tells the tests which are theirs."""

from mesh.demo.stage import write
from tests.stories import PASSING, PYTEST, ask, configure, trust, work


def test_with_no_terminal_the_tests_own_settings_come_along(stage):
    shop = stage.project("shop", {".gitignore": ".env*\n", "test_it.py": PASSING})
    write(shop / ".env", "DATABASE_URL=postgres://localhost/development\n")
    write(shop / ".env.test", "DATABASE_URL=postgres://localhost/test\n")

    granted = stage.mesh("trust", "--network", cwd=shop).stdout

    assert 'verify.copy_ignored = [".env.test"]' in granted


def test_work_whose_check_may_not_start_is_still_named(stage, web, api):
    configure(stage, "verify.network = true", 'verify.pass_env = ["SHOP_DATABASE"]')
    trust(web, api)
    asked = ask(web, "api", "--check", PYTEST)
    work(api)

    done = api.mesh("contract", "done", asked, "--json").json["contract"]

    assert (done["verdict"], len(done["changed_files"])) == ("unverifiable", 2)
