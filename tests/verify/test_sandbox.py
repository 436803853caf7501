"""Every run is confined, and with no sandbox only what the person asks for runs."""

import shutil
import socket
import sys
from pathlib import Path

import pytest

from tests.verify.conftest import PASSING, PYTEST, needs, needs_sandbox
from verify.run.copy.overlay import Replacement
from verify.run.request import Consent, Request
from verify.run.sandbox.probe import find_sandbox
from verify.run.sandbox.seatbelt import Seatbelt
from verify.run.sandbox.view import NoSandbox, View
from verify.runs import execute

pytestmark = needs_sandbox

UNKNOWN = f"true && {PYTEST}"


def passes(project, code, **settings):
    """Whether ``code`` passes as a test in the sandbox."""
    head = "import os, socket, subprocess, pytest\ndef test_it():\n"
    project.write({"test_it.py": head + "".join(f"    {line}\n" for line in code.split("\n"))})
    judgement = project.verify(config=project.config(**settings))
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

    assert project.verify(command, 2).reason == ("2 passed (counted from the runner's report)")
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
    hidden += [tmp_path / "kit/config/prod.json", tmp_path / "kit/.git/config"]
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
        assert "mesh trust --network" in project.verify().run.obstacle
        assert passes(project, code, network=True)


def test_a_stash_is_not_in_the_copy(project):
    project.write({"test_it.py": PASSING}).commit()
    project.write({".env": "made up"}).shell("git", "stash", "-qa")

    assert passes(project, "assert subprocess.run(['git', 'rev-parse', 'stash']).returncode")


def test_a_run_that_can_reach_services_has_the_sessions_variables_but_no_credential(project):
    project.environ |= {"SHOP_DB": "test", "SHOP_TOKEN": "made up"}

    assert passes(project, "assert 'SHOP_DB' not in os.environ")
    assert passes(
        project, "assert 'SHOP_TOKEN' not in os.environ and os.environ['SHOP_DB']", network=True
    )


def test_unasked_it_reaches_no_service_without_a_variable_that_was_granted(project):
    config = project.write({"test_it.py": PASSING}).config(network=True, pass_env=("SHOP_DB",))

    run = execute(Request(project.path, PYTEST), config)

    assert run.exit_code is None
    assert "SHOP_DB of verify.pass_env isn't set" in run.obstacle


def test_an_allowed_command_is_unconfined_only_on_the_checkouts_own_files(project, tmp_path):
    mark = tmp_path / "ran"
    project.write({"test_it.py": f"def test_it(): open({str(mark)!r}, 'w')"})
    config = project.config(allow=(PYTEST,))

    execute(Request(project.path, PYTEST, overlay=(Replacement("old.py", b""),)), config)
    execute(Request(project.path, PYTEST), project.config(allow=(PYTEST,), sandbox="always"))
    assert not mark.exists()
    assert not execute(Request(project.path, PYTEST), config).sandboxed
    assert mark.exists()


def test_a_variable_of_the_command_reaches_no_program_outside_the_sandbox(project, tmp_path):
    project.write({"test_it.py": PASSING})
    config = project.config(env={"LD_DEBUG": "libs", "LD_DEBUG_OUTPUT": str(tmp_path / "loaded")})

    assert project.verify(config=config).verdict == "verified"
    assert not list(tmp_path.glob("loaded*"))


def test_a_step_cannot_lead_the_next_one_out_through_a_link(project, tmp_path):
    (tmp_path / "outside").mkdir()
    swap = f"cd ../..; mv home old; ln -s {tmp_path}/outside home"
    project.write({"test_a.py": f"import os\ndef test_a(): os.system({swap!r})"})
    project.write({"test_b.py": "import os\ndef test_b(): os.system('touch ~/escaped')"})

    run = project.verify("pytest test_a.py && pytest test_b.py").run

    assert "replaced our folder home" in run.obstacle
    assert not list((tmp_path / "outside").iterdir())
    assert project.verify("pytest test_b.py").verdict == "verified"


@needs("node")
def test_a_passing_test_that_is_named_after_an_error_excuses_nothing(project):
    named = "require('node:test')('when it may not be read (EACCES) then say so', () => {})\n"
    crashing = "require('node:test')('total', () => process.exit(1))\n"
    project.write({"a.test.js": named, "b.test.js": crashing})

    assert project.verify("node --test").verdict == "refuted"


def test_a_file_that_it_hides_refutes_nothing(project, scratch_home):
    (scratch_home / "fixture.json").write_text("{}")

    assert not passes(project, "open(os.path.expanduser('~/fixture.json'))")
    assert "the sandbox may have stopped it" in project.verify(UNKNOWN).run.obstacle


@needs("npm")
@pytest.mark.parametrize("allow", [(), (UNKNOWN,)])
def test_a_build_is_confined(project, tmp_path, allow):
    project.write({"test_it.py": "def test_it(): open('made')"})
    config = project.config(prepare=f"touch {tmp_path}/escaped; touch made", allow=allow)

    assert project.verify(UNKNOWN, config=config).verdict == "verified"
    assert not (tmp_path / "escaped").exists()


def without_sandbox(project, bubblewrap=None):
    programs = project.path.with_name("programs")
    programs.mkdir()
    for name in ("git", "touch", "sh"):
        (programs / name).symlink_to(shutil.which(name))
    if bubblewrap:
        (programs / "bwrap").write_text(f"#!/bin/sh\n{bubblewrap}")
        (programs / "bwrap").chmod(0o755)
    project.environ["PATH"] = f"{programs}:{Path(sys.executable).parent}"


@pytest.mark.parametrize(
    ("bubblewrap", "cause"),
    [
        (None, "isn't installed"),
        ("echo 'no namespaces' >&2; exit 1", "no namespaces"),
        ('while [ "$1" != -- ]; do shift; done; shift; exec "$@"', "could write outside"),
        ("exit 0", "fails here"),
    ],
)
def test_a_sandbox_counts_only_if_it_is_seen_to_confine(project, bubblewrap, cause):
    without_sandbox(project, bubblewrap)

    with pytest.raises(NoSandbox, match=cause):
        find_sandbox(project.environ)


@pytest.mark.parametrize(
    ("command", "terms", "settings", "runs"),
    [
        (PYTEST, {}, {}, False),
        (PYTEST, {}, {"sandbox": "off"}, True),
        (PYTEST, {}, {"allow": (PYTEST,)}, True),
        (PYTEST, {"overlay": (Replacement("a", b""),)}, {"allow": (PYTEST,)}, False),
        (PYTEST, {"consent": Consent.TO_CLAIMS}, {}, True),
        (UNKNOWN, {"consent": Consent.TO_CLAIMS}, {}, False),
        (UNKNOWN, {"consent": Consent.TO_COMMAND}, {}, True),
        (PYTEST, {"consent": Consent.TO_COMMAND, "overlay": (Replacement("a", b""),)}, {}, False),
        (PYTEST, {"consent": Consent.TO_COMMAND}, {"sandbox": "always"}, False),
    ],
)
def test_what_runs_with_no_sandbox(project, tmp_path, command, terms, settings, runs):
    project.write({"test_it.py": f"def test_it(): open({str(tmp_path / 'ran')!r}, 'w')"})
    without_sandbox(project)

    run = execute(Request(project.path, command, **terms), project.config(**settings))

    assert (tmp_path / "ran").exists() == runs
    assert runs or "apt install bubblewrap" in run.obstacle


def test_with_no_sandbox_no_build_is_guessed(project, tmp_path):
    project.write({"Makefile": f"build:\n\ttouch {tmp_path}/built", "test_it.py": "assert 0"})
    without_sandbox(project)
    (tmp_path / "programs/make").symlink_to(shutil.which("make"))

    for sandbox in ("auto", "off"):
        assert project.verify(config=project.config(sandbox=sandbox)).verdict == "refuted"
    assert not (tmp_path / "built").exists()


def test_on_macos_a_path_cannot_become_a_rule_and_the_home_has_the_toolchains(tmp_path):
    room, home = tmp_path / 'a") (allow default) ("', tmp_path / "home"
    (room / "home").mkdir(parents=True)
    view = View(room, (home / ".cargo/bin",), stand_ins={home: room / "home"}, home=home)

    Seatbelt().prepare(view)
    _, _, profile, *rest = Seatbelt().around(view, ["true"])

    assert "allow default" not in profile
    assert "remote ip" not in profile
    assert rest == [f"-DPATH0={home}/.cargo/bin", f"-DPATH1={room}", "--", "true"]
    assert Path(Seatbelt().variables(view)["HOME"], ".cargo/bin").readlink() == home / ".cargo/bin"
