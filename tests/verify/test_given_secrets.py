"""A secret that we give a run is masked wherever the run prints it."""

import pytest

SECRET = "q7Hh29xkLm40ZZpw"
READS_VARIABLE = "import os\ndef test_it(): assert os.environ['{}'] == 'x'"
READS_FILE = "def test_it(): assert open('{}').read().split()[-1].split('=')[-1] == 'x'"


def assert_masked(judgement):
    assert judgement.verdict == "refuted"
    assert "[masked]" in judgement.run.output
    assert SECRET not in repr(judgement)


@pytest.mark.parametrize("name", ["SERVICE_TOKEN", "STRIPE_KEY"])
def test_a_value_of_the_settings_is_masked(project, name):
    project.write({"test_it.py": READS_VARIABLE.format(name)})

    assert_masked(project.verify(config=project.config(env={name: SECRET})))


def test_a_variable_that_is_passed_on_is_masked(project):
    project.write({"test_it.py": READS_VARIABLE.format("STRIPE_KEY")})
    project.environ["STRIPE_KEY"] = SECRET

    assert_masked(project.verify(config=project.config(pass_env=["STRIPE_KEY"])))


@pytest.mark.parametrize(
    ("name", "text"), [(".env.test", f"APP_SECRET={SECRET}"), ("local.yml", f"password: {SECRET}")]
)
def test_a_value_of_an_ignored_file_is_masked(project, name, text):
    project.write({".gitignore": name, name: text, "test_it.py": READS_FILE.format(name)})

    assert_masked(project.verify(config=project.config(copy_ignored=[name])))


def test_an_ordinary_value_is_shown(project):
    project.write({"test_it.py": READS_VARIABLE.format("REGION")})

    judgement = project.verify(config=project.config(env={"REGION": "eu-west-1a"}))

    assert "eu-west-1a" in judgement.reason
