"""Gather the secrets that a run could print, so that its output can be masked."""

from verify.files.credentials import is_credential
from verify.run.copy.environment import is_credential_variable
from verify.run.plan import Plan
from verify.run.request import RunConfig

_MOST_FILES = 20


def given_secrets(config: RunConfig, plan: Plan | None) -> str:
    """Return the variables and the ignored files of a run, as a text that `mask` can search."""
    lines = []
    for name, value in (*config.settings.env.items(), *config.environ.items()):
        lines.append(f"{name}={value}")
        # By a name such as STRIPE_KEY alone, `mask` wouldn't know it.
        if is_credential_variable(name):
            lines.append(f"secret={value}")
    if plan:
        files = sorted(plan.extras, key=is_credential, reverse=True)
        lines += map(plan.read, files[:_MOST_FILES])
    return "\n".join(lines)
