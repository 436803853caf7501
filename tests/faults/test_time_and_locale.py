import os
import shutil
import subprocess
import time
from datetime import datetime

import pytest

from mesh.demo.stage import wait_for, write
from mesh.runtime import processes
from tests.stories import PASSING, PYTEST, ask, bell, contract, opening, sidecars, trust, work

DAY = 86400


def test_after_a_long_sleep_a_deadline_has_passed_and_watching_goes_on(stage, machine, web, api):
    asked = ask(web)
    api.prompt()

    machine.set("clock", 3 * DAY)

    wait_for(bell(web).exists, "the giver's bell")
    assert f"OVERDUE contract {asked}" in api.prompt()
    write(web.memory / "request.md", opening())
    api.hear("cnt_1")


def test_a_clock_set_back_ends_no_session_and_loses_no_step(stage, machine, web, api):
    trust(web, api)
    api.write("test_it.py", PASSING)
    asked, before = ask(web, "api", "--check", PYTEST), sidecars(api)
    api.prompt()

    machine.set("clock", -3 * DAY)

    later = ask(web)
    assert later in api.prompt()
    assert api.prompt() == ""
    work(api)
    assert api.mesh("contract", "done", asked).exit_code == 0
    assert f"{asked} " in web.hear("is done")
    api.write(api.memory / "handoff.md", f"9 tests pass: `{PYTEST}`")
    api.hear("refuted")
    assert sidecars(api) == before


def test_a_run_keeps_its_output_among_outputs_from_before_the_clock_was_set_back(stage):
    earlier = {write(stage.home.output_of(f"run_{number}"), "") for number in range(100)}
    for output in earlier:
        os.utime(output, (time.time() + DAY,) * 2)

    stage.mesh("check", "--", PYTEST, cwd=stage.project("api", {"test_it.py": PASSING}))

    kept = set(stage.home.output_of("any").parent.iterdir())
    (new,) = kept - earlier
    assert (len(kept), "1 passed" in new.read_text(encoding="utf-8")) == (100, True)


def test_a_local_deadline_keeps_its_moment_across_daylight_saving(stage, machine):
    def set_clock(moment):
        machine.set("clock", round(datetime.fromisoformat(moment).timestamp() - time.time()))

    stage.environ["TZ"] = "EST5EDT,M3.2.0,M11.1.0"
    set_clock("2031-03-08T12:00-05:00")
    web, api = (stage.start(stage.project(name)) for name in ("web", "api"))
    write(web.memory / "request.md", opening(deadline="2031-03-09 12:00"))
    assert "due in 23h" in api.prompt()

    set_clock("2031-03-09T11:55-04:00")
    assert "DUE SOON" in api.prompt()
    set_clock("2031-03-09T12:01-04:00")
    assert "OVERDUE" in api.prompt()


def locale_of(name, folder):
    if name == "C":
        return {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    command = ["localedef", "-i", "ko_KR", "-f", "EUC-KR", folder / name]
    if not shutil.which("localedef") or subprocess.run(command, check=False).returncode:
        pytest.skip("needs the Korean locale's source")
    return {"LC_ALL": name, "LOCPATH": str(folder)}


@pytest.mark.parametrize("name", ["C", "ko_KR.EUC-KR"])
def test_hangul_paths_and_text_survive_a_locale_that_is_not_utf8(stage, name):
    shop, pay = stage.project("가게"), stage.project("결제 서버", {"test_쿠폰.py": PASSING})
    stage.environ |= locale_of(name, stage.root)
    web, api = stage.start(shop), stage.start(pay)
    trust(web, api)

    terms = {"giver": "가게", "receiver": "결제-서버", "deliverable": "쿠폰 🎟", "check": PYTEST}
    web.write(web.memory / "요청.md", opening(**terms))

    assert "쿠폰 🎟" in api.prompt()
    work(api)
    script = shutil.which("mesh", path=stage.environ["PATH"])
    done = stage.run([script, "contract", "done", "cnt_1", "--json"], pay, api.environ)
    assert done.json["contract"]["file"] == str(web.memory / "요청.md")
    assert contract(stage, "cnt_1")["status"] == "consumed"
    assert len(processes.running(stage.home, "sidecar")) == 2
