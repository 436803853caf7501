"""Cargo. Stable Rust has no test report, so ``probes/relay.py`` adds up its summaries."""

import posixpath
import re
from collections.abc import Callable, Collection, Sequence
from pathlib import PurePosixPath

from verify.runners.arguments import read_arguments
from verify.runners.runner import Build, BuildCache, Project, Runner, Usual
from verify.runners.tasks import Kinds, by_subcommand, tasks_among

TAKES_VALUE = (
    "--profile -p --package --exclude --bin --test -F --features -j --jobs --manifest-path "
    "--color --target --test-threads --skip"
)
# They choose what is compiled. Some of the others, such as --config, start programs.
_BUILD_FLAGS = (
    "-r --release --profile -p --package --workspace --all --exclude --lib --bins --bin --tests "
    "--test --examples --all-targets -F --features --all-features --no-default-features "
    "--manifest-path --locked"
)
_COMPILE_ONLY = {
    "test": ["test", "--no-run"],
    "nextest": ["test", "--no-run"],
    "build": ["build"],
    "check": ["check"],
    "clippy": ["clippy"],
}


def _compile_only(arguments: Sequence[str], is_new: bool) -> list[list[str]]:
    if not arguments or arguments[0] not in _COMPILE_ONLY:
        return []
    own = arguments[: arguments.index("--")] if "--" in arguments else arguments
    command = list(_COMPILE_ONLY[arguments[0]])
    for name, value in read_arguments(own, TAKES_VALUE.split()).flags:
        if name in _BUILD_FLAGS.split():
            command += [name, value] if value else [name]
    return [command]


def _checks(arguments: Sequence[str]) -> Kinds:
    is_check = tasks_among(arguments)[:1] == ["check"]
    return ("types", "build") if is_check else by_subcommand(arguments)


def _keeps(name: str) -> bool:
    """Keep only what Cargo alone finds. A script could run a stale ``target/debug/app``."""
    return re.search(r"-[0-9a-f]{16}\b|/incremental/|^\.rustc_info\.json$", name) is not None


def _run_by_compiler(files: Collection[str], read: Callable[[str], str]) -> list[str]:
    """Return build scripts, procedural macros, and the settings that choose the compiler."""
    starts = []
    for manifest in files:
        if posixpath.basename(manifest) != "Cargo.toml":
            continue
        folder, text = manifest.removesuffix("Cargo.toml"), read(manifest)
        scripts = re.findall(r"""(?m)^\s*build\s*=\s*["'](?:\./)?([^"']+)""", text)
        starts += [folder + name for name in ("build.rs", "build/", *scripts)]
        starts += [f"{folder}.cargo/", f"{folder}rust-toolchain"]
        if re.search(r"(?m)^\s*proc[-_]macro\s*=\s*true", text):
            starts.append(f"{folder}src/")
    return [name for name in files if name.startswith(tuple(starts))]


def _find_build(project: Project) -> Build | None:
    """A script may run the program that Cargo built. Cargo's own checks build for themselves."""
    if "Cargo.toml" not in project.files or "cargo" in project.argv:
        return None
    commands = {"debug": "cargo build", "release": "cargo build --release"}
    used = [commands[name] for name in commands if (project.root / "target" / name).is_dir()]
    return Build(" && ".join(used)) if used else None


def for_files(flags: Sequence[str], names: Sequence[str]) -> list[str]:
    """Return the arguments that run the test files ``names``.

    Flags are left out, since those after `--` can't be told from Cargo's own.
    """
    targets = (PurePosixPath(name).stem for name in names)
    features = [flag for flag in flags if "features" in flag]
    return ["--workspace", *features, *(f"--test={target}" for target in targets)]


RUNNERS = (
    Runner(
        "cargo test",
        checks=_checks,
        takes_value=TAKES_VALUE,
        filters="-p --package --lib --bin --test --doc --skip",
        for_files=for_files,
        usual=(
            Usual("tests", "cargo test", "Cargo.toml"),
            Usual("lint", "cargo clippy", "Cargo.toml"),
            Usual("build", "cargo build", "Cargo.toml"),
        ),
        environment={"CARGO_NET_OFFLINE": "true", "RUSTUP_AUTO_INSTALL": "0"},
        inherits="CARGO_HOME RUSTUP_HOME RUSTUP_TOOLCHAIN",
        home_folders=".rustup .cargo/registry .cargo/git .cargo/config.toml",
        cache=BuildCache("{project}/target", _compile_only, _keeps, _run_by_compiler, True),
        manifest="Cargo.toml",
        build=_find_build,
        relayed='" test "*|" +"*" test "*',
        printed_passed=r"^test result: \w+\. (\d+) passed",
        absent=r"no such command: `[\w-]+`|linker `\S+` not found|rustup could not choose"
        r"|'cargo-\w+' is not installed|no matching package named `\S+`"
        r"|failed to (?:download|load source for dependency) `.+`",
        settings="Cargo.toml .cargo/config* rust-toolchain* clippy.toml .clippy.toml "
        "rustfmt.toml .rustfmt.toml",
    ),
    Runner("cargo clippy"),
    Runner("cargo check"),
    Runner("cargo build"),
    Runner("cargo fmt", needs="--check"),
)
