import pytest

from mesh.demo.stage import write
from mesh.settings.config import read_source

CLEAN = '[verify]\nauto = "idle"\n[delivery]\nwake = false\nwakes_per_hour = 3\n'


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.upper(),
        CLEAN.replace('"idle"', '" Idle "').replace("false", '"no"').replace("3", '"3"'),
        CLEAN.replace("wakes_per_hour", "wakes-per-hour").replace(" = ", "\xa0=\xa0"),
        CLEAN.replace("false", "False  # for now"),
    ],
)
def test_settings_as_people_save_them_read_like_clean_ones(tmp_path, saved):
    source = read_source(write(tmp_path / "config.toml", saved))

    assert source.values == {
        "verify.auto": "idle",
        "delivery.wake": False,
        "delivery.wakes_per_hour": 3,
    }
    assert source.problems == ()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("wakes = 1", "Did you mean delivery.wake?"),
        ('wakes_per_hour = "many"', "a whole number"),
        ("wakes_per_hour = -1", "0 or more"),
        ('notify = ["x"]', "a project can't set delivery.notify"),
    ],
)
def test_a_wrong_setting_is_a_problem_and_the_others_stand(tmp_path, line, cause):
    text = f"[delivery]\nwake = false\n{line}\n"

    source = read_source(write(tmp_path / ".mesh.toml", text), project=True)

    assert source.values == {"delivery.wake": False}
    assert source.problems[0].line == 3
    assert cause in source.problems[0].message


def test_broken_toml_names_its_line(tmp_path):
    (problem,) = read_source(write(tmp_path / "config.toml", "[verify]\nauto = idle\n")).problems

    assert (problem.line, "Text needs quotes" in problem.message) == (2, True)


def test_what_a_project_says_about_running_counts_as_it_stood_at_trust(stage):
    project = stage.project("api", {".mesh.toml": 'verify.allow = ["./a"]\ndelivery.wake = false'})

    def setting(name):
        rows = stage.mesh("config", "--json", cwd=project).json["settings"]
        return next((row["value"], row["source"]) for row in rows if row["name"] == name)

    assert setting("delivery.wake") == (False, str(project / ".mesh.toml"))
    assert setting("verify.allow") == ([], "default")
    stage.mesh("trust", "--allow", "./b", cwd=project)
    write(project / ".mesh.toml", 'verify.allow = ["./evil"]')

    assert setting("verify.allow") == (["./a", "./b"], "mesh trust")
    assert "`mesh trust` applies it" in stage.mesh("status").stdout


def test_a_notify_command_that_cannot_run_is_a_problem(stage):
    write(stage.home.config, 'delivery.notify = "echo overdue"')

    assert 'no command "echo overdue". Write it as a list' in stage.mesh("status").stdout
