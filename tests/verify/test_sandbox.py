"""Any command may run in the sandbox, and only there."""

import shutil
import socket
import sys
from pathlib import Path

import pytest

from tests.verify.conftest import PASSING, PYTEST, needs, needs_sandbox

pytestmark = needs_sandbox

UNKNOWN = f"true && {PYTEST}"


def passes(project, code, **settings):
    """Whether ``code`` passes as a test in the sandbox."""
    head = "import os, socket, subprocess, pytest\ndef test_it():\n"
    project.write({"test_it.py": head + "".join(f"    {line}\n" for line in code.split("\n"))})
    judgement = project.verify(UNKNOWN, config=project.config(**settings))
    assert judgement.run.sandboxed
    return judgement.verdict == "verified"


def connects(address):
    family = "AF_UNIX" if isinstance(address, str) else "AF_INET"
    return f"socket.socket(socket.{family}).connect({address!r})"


def test_a_script_with_shell_syntax_is_counted_by_its_runners_report(project):
    script = '#!/bin/sh\ncd "$(dirname "$0")/.."\nexec .venv/bin/python -m pytest "$@"\n'
    project.write({"scripts/test": script, "test_it.py": PASSING}).make_venv()
    (project.path / "scripts/test").chmod(0o755)
    command = f"export A=$(echo 1); cd {project.path} && scripts/test -q 2>&1 | tail -1"

    assert project.verify(command, 2).reason == (
        "2 passed (counted from the runner's report, in the sandbox)"
    )
    project.write({"test_it.py": "def test_it(): assert 1 == 2"})
    assert project.verify(command).verdict == "refuted"


def test_it_writes_only_to_the_copy_and_to_scratch_space(project, tmp_path, scratch_home):
    packages = project.write({"node_modules/a/index.js": "kept"}).make_venv()
    (packages / "own.py").write_text("")
    writable = ["new", f"{project.path}/new", "node_modules/a/index.js", f"{scratch_home}/new"]
    code = (
        f"for name in {writable}: open(name, 'w').write('x')\n"
        "import own\nwith pytest.raises(OSError): open(own.__file__, 'w')"
    )

    assert passes(project, code)
    assert not (scratch_home / "new").exists()
    assert passes(project, "assert open('node_modules/a/index.js').read() == 'kept'")


def test_it_reads_no_credential_no_state_and_no_ignored_file(project, scratch_home, tmp_path):
    hidden = [scratch_home / ".ssh/id_ed25519", scratch_home / ".config/any-tool/login"]
    hidden += [project.state / "journal", project.path / ".env", tmp_path / "kit/credentials.toml"]
    for path in [*hidden, tmp_path / "kit/bin/tool", tmp_path / "kit/lib/part"]:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("made up")
    project.environ["PATH"] += f":{tmp_path}/kit/bin:{project.state}"
    reads = "subprocess.run(['cat', name], capture_output=True).stdout"

    assert passes(project, f"for name in {[*map(str, hidden)]}: assert not {reads}")
    assert passes(project, f"name = '{tmp_path}/kit/lib/part'\nassert {reads}")


def test_it_reaches_no_socket_even_in_a_folder_that_it_is_shown(project, tmp_path_factory):
    folder = tmp_path_factory.mktemp("bin")
    project.environ["PATH"] += f":{folder}"
    with socket.socket(socket.AF_UNIX) as server:
        server.bind(str(folder / "s"))
        server.listen()

        assert passes(project, f"with pytest.raises(OSError): {connects(str(folder / 's'))}")


def test_it_has_no_network_until_the_project_is_given_it(project):
    with socket.create_server(("127.0.0.1", 0)) as server:
        code = connects(server.getsockname())

        assert not passes(project, code)
        assert "verify.network" in project.verify(UNKNOWN).run.obstacle
        assert passes(project, code, network=True)
        assert project.verify(PYTEST).verdict == "verified"
        always = project.verify(PYTEST, config=project.config(sandbox="always"))
        assert always.verdict == "unverifiable"


def test_a_file_that_it_hides_refutes_nothing(project, scratch_home):
    (scratch_home / "fixture.json").write_text("{}")

    assert not passes(project, "open(os.path.expanduser('~/fixture.json'))")
    assert "the sandbox may have stopped it" in project.verify(UNKNOWN).run.obstacle


@needs("npm")
def test_the_build_of_a_confined_command_is_confined(project, tmp_path):
    project.write({"test_it.py": "def test_it(): open('made')"})
    config = project.config(prepare=f"touch {tmp_path}/escaped; touch made")

    assert project.verify(UNKNOWN, config=config).verdict == "verified"
    assert not (tmp_path / "escaped").exists()


@pytest.mark.parametrize("bubblewrap", [None, "#!/bin/sh\necho 'no namespaces' >&2; exit 1"])
def test_with_no_working_sandbox_nothing_unknown_runs(project, tmp_path, bubblewrap):
    programs = tmp_path / "programs"
    programs.mkdir()
    for name in ("git", "touch", "sh"):
        (programs / name).symlink_to(shutil.which(name))
    if bubblewrap:
        (programs / "bwrap").write_text(bubblewrap)
        (programs / "bwrap").chmod(0o755)
    project.environ["PATH"] = f"{programs}:{Path(sys.executable).parent}"

    obstacle = project.verify(f"touch {tmp_path}/ran").run.obstacle

    assert ("no namespaces" if bubblewrap else "apt install bubblewrap") in obstacle
    assert not (tmp_path / "ran").exists()
    always = project.write({"test_it.py": PASSING}).verify(config=project.config(sandbox="always"))
    assert always.run.exit_code is None
