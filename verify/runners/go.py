"""Go. ``probes/relay.py`` counts the events of ``go test -json``."""

from verify.runners.runner import Runner

_FLAGS = "-v -race -tags= -p= -trimpath -mod= -buildvcs?"
_VARIABLES = "CGO_ENABLED GOOS GOARCH GOMAXPROCS GOWORK GOEXPERIMENT"

RUNNERS = (
    Runner(
        "go test",
        f"{_FLAGS} -run~ -skip~ -count= -short -timeout= -parallel= -failfast -shuffle= -json "
        "-cover -covermode= -coverpkg= -coverprofile= -cpu= -vet=",
        variables=_VARIABLES,
        environment={"GOPROXY": "off"},
        inherits="GOROOT GOPATH GOCACHE GOMODCACHE CGO_ENABLED",
        home_folders="go/pkg/mod",
        manifest="go.mod go.work",
        dependencies="vendor",
        relayed='" test "*',
        absent=r"module lookup disabled by GOPROXY=off|C compiler \S+ not found"
        r"|toolchain not available|requires go >= \S+|replacement directory \S+ does not exist",
        wrong_command=r"does not contain main module"
        r"|no packages to (?:vet|build|test)|no Go files in .*",
        settings="go.work .golangci.*",
        filters="-run -skip -short",
    ),
    Runner("go vet", _FLAGS, variables=_VARIABLES),
    Runner(
        "go build",
        f"{_FLAGS} -o=",
        variables=_VARIABLES,
        nothing_built=r"go: warning: \S+ matched no packages",
    ),
)
