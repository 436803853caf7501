"""Cargo. Stable Rust has no test report, so ``probes/relay.py`` adds up its summaries."""

from verify.runners.runner import Build, Project, Runner

FLAGS = (
    "-q --quiet -v --verbose -r --release --profile= -p= --package= --workspace --all --exclude= "
    "--lib --bins --bin= --tests --test= --examples --all-targets -F= --features= --all-features "
    "--no-default-features --locked --frozen --offline -j= --jobs= --manifest-path= --color="
)
VARIABLES = "RUST_BACKTRACE RUST_LOG RUST_TEST_THREADS CARGO_TERM_COLOR"


def _find_build(project: Project) -> Build | None:
    """A script may run the program that Cargo built. Cargo's own checks build for themselves."""
    if "Cargo.toml" not in project.files or "cargo" in project.argv:
        return None
    commands = {"debug": "cargo build", "release": "cargo build --release"}
    used = [commands[name] for name in commands if (project.root / "target" / name).is_dir()]
    return Build(" && ".join(used)) if used else None


RUNNERS = (
    Runner(
        "cargo test",
        f"{FLAGS} --doc --no-fail-fast --nocapture --no-capture --show-output --exact "
        "--test-threads= --ignored --include-ignored --skip~",
        variables=VARIABLES,
        environment={"CARGO_NET_OFFLINE": "true", "RUSTUP_AUTO_INSTALL": "0"},
        inherits="CARGO_HOME RUSTUP_HOME RUSTUP_TOOLCHAIN",
        home_folders=".rustup .cargo/registry .cargo/git",
        manifest="Cargo.toml",
        build=_find_build,
        relayed='" test "*|" +"*" test "*',
        printed_passed=r"^test result: \w+\. (\d+) passed",
        absent=r"no such command: `[\w-]+`|linker `\S+` not found|rustup could not choose"
        r"|'cargo-\w+' is not installed|no matching package named `\S+`"
        r"|failed to (?:download|load source for dependency) `.+`",
        settings="Cargo.toml .cargo/config* rust-toolchain* clippy.toml .clippy.toml "
        "rustfmt.toml .rustfmt.toml",
        filters="-p --package --lib --bin --test --doc --skip",
    ),
    Runner("cargo clippy", f"{FLAGS} --no-deps -D~ -W~ -A~", variables=VARIABLES),
    Runner("cargo check", FLAGS, variables=VARIABLES),
    Runner("cargo build", FLAGS, variables=VARIABLES),
    Runner("cargo fmt", "--check --all -p=", variables=VARIABLES, needs="--check"),
)
