"""Go's and Rust's runners."""

from verify.runners.runner import Runner

_GO_FLAGS = "-v -race -tags= -p= -trimpath -mod= -buildvcs?"
_GO_VARIABLES = "CGO_ENABLED GOOS GOARCH GOMAXPROCS GOWORK GOEXPERIMENT"
_CARGO_FLAGS = (
    "-q --quiet -v --verbose -r --release --profile= -p= --package= --workspace --all --exclude= "
    "--lib --bins --bin= --tests --test= --examples --all-targets -F= --features= --all-features "
    "--no-default-features --locked --frozen --offline -j= --jobs= --manifest-path= --color="
)
_CARGO_VARIABLES = "RUST_BACKTRACE RUST_LOG RUST_TEST_THREADS CARGO_TERM_COLOR"

RUNNERS = (
    Runner(
        "go test",
        f"{_GO_FLAGS} -run~ -skip~ -count= -short -timeout= -parallel= -failfast -shuffle= -json "
        "-cover -covermode= -coverpkg= -coverprofile= -cpu= -vet=",
        _GO_VARIABLES,
    ),
    Runner("go vet", _GO_FLAGS, _GO_VARIABLES),
    Runner("go build", f"{_GO_FLAGS} -o=", _GO_VARIABLES),
    Runner(
        "cargo test",
        f"{_CARGO_FLAGS} --doc --no-fail-fast --nocapture --no-capture --show-output --exact "
        "--test-threads= --ignored --include-ignored --skip~",
        _CARGO_VARIABLES,
    ),
    Runner("cargo clippy", f"{_CARGO_FLAGS} --no-deps -D~ -W~ -A~", _CARGO_VARIABLES),
    Runner("cargo check", _CARGO_FLAGS, _CARGO_VARIABLES),
    Runner("cargo build", _CARGO_FLAGS, _CARGO_VARIABLES),
    Runner("cargo fmt", "--check --all -p=", _CARGO_VARIABLES, needs="--check"),
)
