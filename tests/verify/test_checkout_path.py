"""In the sandbox the checkout's own path leads to the copy, whatever else points into it."""

import pytest

from tests.verify.conftest import PYTEST, needs_sandbox

pytestmark = needs_sandbox


def on_path(project):
    project.environ["PATH"] = f"{project.path}/bin:{project.environ['PATH']}"


def on_python_path(project):
    project.environ["PYTHONPATH"] = f"{project.path}/lib"


def installed_as_editable(project):
    (project.make_venv() / "shop.pth").write_text(f"{project.path}/lib\n")


@pytest.mark.parametrize("point_at_it", [on_path, on_python_path, installed_as_editable])
def test_a_folder_of_the_project_is_the_copys(project, point_at_it):
    test = f"""
        import os
        def test_it():
            assert os.listdir('{project.path}/lib') == ['prices.py']
            open('{project.path}/lib/new', 'w').close()
    """
    files = {"bin/tool": "", "lib/prices.py": "", "lib/.env": "KEY=made up", "test_it.py": test}
    point_at_it(project.write({".gitignore": ".env\n.venv\n", **files}))

    assert project.verify().verdict == "verified"


def test_an_ignored_tool_on_the_path_runs_in_every_step(project):
    test = "import subprocess\ndef test_it(): subprocess.run('tool', check=True)"
    project.write({".gitignore": "bin\n", "bin/tool": "#!/bin/sh\n", "test_it.py": test})
    (project.path / "bin/tool").chmod(0o755)
    on_path(project)

    judgement = project.verify(f"{PYTEST} && {PYTEST}")

    assert (judgement.verdict, judgement.run.trials) == ("verified", 1)


def test_a_program_that_the_run_builds_goes_before_the_checkouts_stale_one(project):
    test = "import subprocess\ndef test_it(): subprocess.run('app', check=True)"
    files = {"app.sh": "#!/bin/sh\nexit 1\n", "bin/app": "#!/bin/sh\n", "test_it.py": test}
    project.write({".gitignore": "bin\n", **files})
    (project.path / "bin/app").chmod(0o755)
    on_path(project)

    assert project.verify(f"install -D app.sh bin/app && {PYTEST}").verdict == "refuted"


def test_a_rename_from_the_temporary_folder_refutes_nothing(project):
    test = """
        import os
        def test_it(tmp_path):
            (tmp_path / 'new').touch()
            os.replace(tmp_path / 'new', 'new')
    """

    judgement = project.write({"test_it.py": test}).verify()

    assert judgement.verdict == "unverifiable"
    assert "mesh trust --allow" in judgement.reason
