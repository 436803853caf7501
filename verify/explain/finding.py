"""What a diagnosis concludes."""

from dataclasses import dataclass

from verify.run.trial import Trial


@dataclass(frozen=True, slots=True)
class Finding:
    text: str
    is_obstacle: bool = False
    """The run proves nothing, and ``text`` ends with the next step. Else ``text`` is a cause."""
    files: tuple[str, ...] = ()
    """What ``verify.copy_ignored`` would have to name."""
    variables: tuple[str, ...] = ()
    """What ``verify.pass_env`` would have to name."""
    needs_network: bool = False


def obstacle(text: str) -> Finding:
    return Finding(text, is_obstacle=True)


@dataclass(frozen=True, slots=True)
class Conclusion:
    trial: Trial
    """The one that the verdict rests on."""
    finding: Finding | None = None
    depends_on_ignored: bool = False
    """It holds only while the checkout's ignored files stay as they are."""
    notices_errors: bool = False
    """The command was seen to fail on broken source."""
    is_examined: bool = True
    flaky: tuple[str, ...] = ()
