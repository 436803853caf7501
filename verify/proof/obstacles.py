"""Find what would make the runs of a proof show nothing about the change."""

from dataclasses import replace

from verify.proof.changes import Changes
from verify.proof.head_and_base import Compared
from verify.proof.lab import Lab
from verify.proof.results import has_failed, passing
from verify.run.plan import Plan
from verify.run.request import Experiment
from verify.run.requirements import installed_version, is_unmet, required_by


def outdated_dependency(changes: Changes, plan: Plan) -> str | None:
    """Say which version the change asks for, if the runs would get another."""
    for change in changes.parts:
        old = {(one.name, one.written) for one in required_by(change.name, change.old or "")}
        for required in required_by(change.name, change.new or ""):
            is_new = (required.name, required.written) not in old
            version = installed_version(required, plan) if is_new else None
            if version and is_unmet(required, version):
                return (
                    f"{change.name} asks for {required.name} {required.written}, but {version} is "
                    f"installed. Install the dependencies in {plan.checkout}"
                )
    return None


def needs_more_than_the_sandbox(lab: Lab, head: str, compared: Compared) -> str | None:
    """Say so if the check passes only unconfined, as the head may run and no other tree."""
    base = compared.base
    if base is None or not base.sandboxed or compared.head.sandboxed or not has_failed(base):
        return None
    confined = lab.run(head, replace(lab.request, experiment=Experiment()))
    if passing(confined) >= passing(compared.head) and has_failed(confined) <= has_failed(
        compared.head
    ):
        return None
    return (
        "the check passes only outside the sandbox, where no other tree may run. Have the person "
        'run `mesh trust --network`, or choose verify.sandbox = "off"'
    )
