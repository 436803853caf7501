"""Go. ``probes/relay.py`` counts the events of ``go test -json``."""

import posixpath
from collections.abc import Sequence

from verify.runners.arguments import read_arguments
from verify.runners.runner import BuildCache, Runner, Usual
from verify.runners.tasks import by_subcommand

_TAKES_VALUE = (
    "-C -tags -p -mod -run -skip -count -timeout -parallel -shuffle -covermode -coverpkg "
    "-coverprofile -cpu -vet -bench -benchtime -o -ldflags -gcflags -exec -toolexec"
)
# They change what is compiled. Some of the others, such as -toolexec, start programs.
_BUILD_FLAGS = ("-race", "-tags", "-trimpath", "-mod", "-cover", "-covermode", "-coverpkg")


def _compile_only(arguments: Sequence[str], is_new: bool) -> list[list[str]]:
    subcommand = next(iter(arguments), "")
    if subcommand not in ("test", "vet", "build"):
        return []
    given = read_arguments(arguments[1:], _TAKES_VALUE.split())
    flags = [
        f"{name}={value}" if value else name for name, value in given.flags if name in _BUILD_FLAGS
    ]
    if subcommand == "vet":
        return [["vet", *flags, *given.operands]]
    if subcommand == "test" and is_new:
        # This vets as well, and starts `true` in place of each test program. But it links them.
        return [["test", "-exec=true", *flags, *given.operands]]
    tests = ["-test"] if subcommand == "test" else []
    return [["list", "-e", "-export", "-deps", *tests, *flags, *given.operands]]


def _for_files(flags: Sequence[str], names: Sequence[str]) -> list[str]:
    """Return the arguments that test the packages of ``names``. A test file can't compile alone."""
    return [*flags, *dict.fromkeys(f"./{posixpath.dirname(name)}" for name in names)]


RUNNERS = (
    Runner(
        "go test",
        checks=by_subcommand,
        takes_value=_TAKES_VALUE,
        filters="-run -skip -short",
        for_files=_for_files,
        usual=(
            Usual("tests", "go test ./...", "go.mod"),
            Usual("lint", "go vet ./...", "go.mod"),
            Usual("build", "go build ./...", "go.mod"),
        ),
        environment={"GOPROXY": "off", "GOCACHE": "{scratch}/go-build"},
        inherits="GOROOT GOPATH GOMODCACHE CGO_ENABLED",
        home_folders="go/pkg/mod",
        cache=BuildCache("{scratch}/go-build", _compile_only),
        manifest="go.mod go.work",
        dependencies="vendor",
        relayed='" test "*',
        absent=r"module lookup disabled by GOPROXY=off|C compiler \S+ not found"
        r"|toolchain not available|requires go >= \S+|replacement directory \S+ does not exist",
        wrong_command=r"does not contain main module"
        r"|no packages to (?:vet|build|test)|no Go files in .*",
        settings="go.work .golangci.*",
    ),
    Runner("go vet"),
    Runner("go build", nothing_built=r"go: warning: \S+ matched no packages"),
)
