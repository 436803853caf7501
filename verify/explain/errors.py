"""Pick the line that best says why a trial failed."""

import re
import textwrap

from verify.run.results.printed import plain
from verify.run.trial import Trial

_ERROR_LINE = (
    r"(?im)^(?!> ).{0,200}?"
    r"(?:\berror\b|Error\b|:\d+:\d+: |^[A-Z]+\d{3,4} |panicked|FAIL|^Diff in ).*"
)
_ERROR_IN_OUTPUT = r"(?m)^(?:error\[E\d+\]: |\S+:\d+:\d+: ).+|(?<=\d:\n)assertion .+"
_EXCEPTION = r"(?m)^[\w.]+(?:Error|Exception)\b.*"
_LONGEST = 200


def first_error(trial: Trial) -> str:
    if trial.failures:
        name, error = trial.failures[0]
        printed = re.search(_ERROR_IN_OUTPUT, trial.output)
        said = _gist(plain(error)) or (printed[0] if printed else "")
        text = ": ".join(filter(None, (name, said)))
    elif "Traceback (most recent call last)" in trial.output:
        text = _gist(trial.output)
    elif marked := re.findall(r"(?m)^E   +(\w+(?:Error|Exception)\b.*)", trial.output):
        text = marked[-1]
    elif found := re.search(_ERROR_LINE, trial.output):
        text = found[0]
    else:
        text = trial.output.strip().rpartition("\n")[2] or "it printed nothing"
    text = " ".join(text[: 10 * _LONGEST].split())
    shortened = textwrap.shorten(text, _LONGEST, placeholder=" …", break_on_hyphens=False)
    return shortened if len(shortened) > 2 else text[:_LONGEST]


def _gist(error: str) -> str:
    """Return the line that names the exception: Python's last, and any other language's first."""
    if re.search(r'(?m)^  File ".+", line \d+', error):
        if exceptions := re.findall(_EXCEPTION, error):
            return str(exceptions[-1])
        return error.strip().rpartition("\n")[2]
    return error.strip().removeprefix("---").strip().partition("\n")[0]
