"""The report never says that all is well while work is stuck, nor calls held work proved."""

import json

from mesh.demo.stage import write
from tests.mesh.test_landing import TAX, land, shop, tax  # noqa: F401
from tests.mesh.test_proved_landing import SKIPPED, done
from tests.mesh.test_pull_requests import team  # noqa: F401
from tests.mesh.test_workers import job  # noqa: F401


def test_held_work_is_not_called_proved_and_its_reason_is_whole(stage, shop, tax):
    done(shop, tax, TAX | {"test_shop.py": SKIPPED})

    page = stage.mesh("report").stdout

    assert ("Proved by" in page, "Noticed by: test_tax.py" in page) == (False, True)
    assert "`test_shop.py::test_a`" in page
    assert max(map(len, page.splitlines())) < 80


def test_a_worker_at_its_usage_limit_stands_first(stage, job):
    limit = {"type": "result", "subtype": "success", "is_error": True, "result": "Usage limit"}
    job.grant()
    job.ask("tax", f"echo '{json.dumps(limit)}'; exit 1")
    job.wait_for_need("worker")

    (decision,) = stage.mesh("report", "--json").json["decisions"]

    assert decision["text"] == "its worker is waiting: Usage limit"


def test_a_push_without_a_pull_request_is_left_to_the_person(stage, shop, tax, team):
    write(stage.root / "bin/gh", "#!/bin/sh\nexit 4\n").chmod(0o755)
    stage.environ["PATH"] = f"{stage.root / 'bin'}:{stage.environ['PATH']}"
    done(shop, tax, TAX)
    assert land(shop, "--pr")[0] == 0

    page = stage.mesh("report").stdout

    assert ("gh pr create --head=tax" in page, "in a pull request" in page) == (True, False)
