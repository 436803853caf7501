"""Failures that say nothing about the project: the machine, a tool, a service, the command."""

import re
import signal

from verify.causes.scene import Finding, Scene

_KILLED = (signal.SIGKILL, signal.SIGTERM, signal.SIGINT, signal.SIGHUP)
_INSTALL = "Install the project's dependencies"
_BEFORE_ANY_TEST = (
    (
        r"[\w./-]+: (?:command )?not found|make.{0,9}: [\w./-]+: No such file or directory"
        r"|Failed to spawn: `.+`|[Cc]ommand (?:not found: \S+|\"\S+\" not found)"
        r"|npx canceled due to missing packages|ENOTCACHED|could not determine executable to run"
        r"|no such command: `\w+`|linker `\S+` not found|C compiler \S+ not found"
        r"|could not find python interpreter|InterpreterNotFound|rustup could not choose"
        r"|'cargo-\w+' is not installed|toolchain not available|requires go >= \S+",
        "tool missing: {}. Install it, or put it on PATH",
    ),
    (
        r"module lookup disabled by GOPROXY=off|no matching package named `\S+`"
        r"|failed to (?:download|load source for dependency) `.+`|No matching distribution found.*"
        r"|replacement directory \S+ does not exist|MISSING DEPENDENCY.*"
        r"|Could not find an activated"
        r"|Network (?:connectivity is|access) disabled|Missing required plugins.*",
        f"dependency missing: {{}}. {_INSTALL}",
    ),
    (
        r"unrecognized arguments: .*|Missing script: .*|No rule to make target [`'][\w:-]+'\.  Stop"
        r"|No targets specified and no makefile|Could not read package\.json"
        r"|could not find `Cargo\.toml`|go\.mod file not found|does not contain main module"
        r"|couldn't find an? (?:eslint\.config|configuration file)"
        r"|provided environments not found|None of the selected packages has .*"
        r"|no packages to (?:vet|build)|no Go files in .*",
        "the command doesn't fit this project: {}. Correct it or its cwd, or install its plugin",
    ),
)
_SERVICE = (
    r"(?i)connection ?refused|ECONNREFUSED|could not connect to|can't connect to \w+"
    r"|connection to server .{0,200}failed|Can't reach database|ServerSelectionTimeoutError"
    r"|Name or service not known|Temporary failure in name resolution|ENOTFOUND|EAI_AGAIN"
    r"|Network is unreachable|Cannot connect to the Docker daemon|Address already in use|EADDRINUSE"
    r"|password authentication failed|database \"[\w-]+\" does not exist|Connect call failed"
)
_NO_TESTS = r"No tests? (?:files )?found|no tests ran|NO TESTS RAN|no test specified|no packages to"
_IDLE = (
    r"No projects matched the filters.*|make: (?:Nothing to be done for .*|.* is up to date\.)"
    r"|warning: No Python files found.*|go: warning: \S+ matched no packages"
)
_SMALL_TALK = r"(?m)^(?:All checks passed!|make: (?:Entering|Leaving) directory .*|> .*)$"


def idle(output: str) -> str | None:
    """Why a command that exited 0 has checked nothing, if that is all it says."""
    if said := re.fullmatch(_IDLE, re.sub(_SMALL_TALK, "", output[:4000]).strip()):
        return f"nothing was checked ({said[0][:120]}). Correct the command, or its target"
    return None


def mishap(scene: Scene, exit_code: int) -> Finding | None:
    if exit_code - 128 in _KILLED or -exit_code in _KILLED:
        text = "killed: a signal ended the run, perhaps for lack of memory. Verify again"
        return Finding(text, is_obstacle=True)
    if re.search(r"No space left on device|ENOSPC|Disk quota exceeded", scene.errors):
        return Finding("disk full: free some space and verify again", is_obstacle=True)
    if not (scene.tally and scene.tally.failures):
        for pattern, text in _BEFORE_ANY_TEST:
            if found := re.search(rf"(?<![\w./-])(?:{pattern})", scene.errors):
                return Finding(text.format(found[0][:120]), is_obstacle=True)
    return None


def missing_service(scene: Scene) -> Finding | None:
    for line in scene.errors.split("\n"):
        is_comparison = re.match(r"\W*(?:assert |Assertion|Expected|Received)", line)
        if not is_comparison and (found := re.search(_SERVICE, line)):
            text = (
                f"service missing: {found[0][:120]}. "
                "Start it, or point the run at a test instance with verify.env"
            )
            return Finding(text, is_obstacle=True)
    return None


def no_test_ran(scene: Scene, exit_code: int) -> Finding | None:
    if scene.tally and (scene.tally.passed or scene.tally.failures):
        return None
    if absent := re.search(r"ERROR: (?:file or directory )?not found: (.*)", scene.output):
        return Finding(f"{absent[1][:200]} isn't in the project")
    if (scene.tally and exit_code == 5) or re.search(_NO_TESTS, scene.output):
        return Finding("no test ran: check the paths and filters of the command", is_obstacle=True)
    return None
