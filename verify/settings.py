"""The ``[verify]`` section of the settings."""

from dataclasses import dataclass

from scanner.settings import setting


@dataclass(frozen=True, slots=True)
class VerifySettings:
    auto: str = setting(
        "always",
        "When claims are re-run unasked in a trusted project.",
        choices=("off", "idle", "always"),
        project=True,
    )
    sample: int = setting(
        2, "How many further fresh claims of a note are spot-checked.", project=True
    )
    commands: dict[str, str] = setting(
        {}, "The command for each kind of claim that names none.", project=True
    )
    allow: tuple[str, ...] = setting(
        (), "Exact commands that run with no sandbox on a checkout's own files.", project=True
    )
    pass_env: tuple[str, ...] = setting((), "Further variables that a run inherits.", project=True)
    env: dict[str, str] = setting(
        {}, "Variables for the verifier alone, such as its own test database.", project=True
    )
    sandbox: str = setting(
        "auto",
        "With auto, every run is confined but those of verify.allow. With always, those too.",
        choices=("auto", "always", "off"),
        project=True,
    )
    network: bool = setting(
        False, "Whether runs may reach the network and this machine's services.", project=True
    )
    prepare: str = setting(
        "",
        "The command that makes the build output which a check needs. By default, the project's "
        "own build step.",
        project=True,
    )
    copy_ignored: tuple[str, ...] = setting(
        (), "Git-ignored files, folders or globs to bring into the clean copy.", project=True
    )
