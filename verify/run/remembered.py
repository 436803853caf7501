"""Remember each tree's results test by test, so that a proof needn't run its base again."""

from contextlib import suppress
from pathlib import Path

import msgspec

from scanner.files import keep_newest, write_atomically
from scanner.proofs import Run
from verify.run.plan import Plan
from verify.run.request import RunConfig
from verify.run.reuse import key_of, rests_on_the_same

_KEPT = 300


def remember(run: Run, config: RunConfig) -> None:
    if not run.key:
        return
    path = _file(config, run.key)
    with suppress(OSError, UnicodeError):
        if run.exit_code is None:
            path.unlink(missing_ok=True)
        else:
            write_atomically(path, msgspec.json.encode(run))
            keep_newest(path, _KEPT)


def remembered(plan: Plan) -> Run | None:
    with suppress(OSError, msgspec.DecodeError):
        run = msgspec.json.decode(_file(plan.config, key_of(plan)).read_bytes(), type=Run)
        if rests_on_the_same(run, plan):
            return run
    return None


def _file(config: RunConfig, key: str) -> Path:
    return config.cache / "results" / key
