"""The demo's first step: prove a branch, with nothing set up."""

from mesh.demo import props
from mesh.demo.narrator import Narrator, expect
from mesh.demo.stage import Stage, write


def prove_a_branch(stage: Stage, tell: Narrator) -> None:
    tell.scene("Step 1. Prove a branch")
    cart = stage.project("cart", props.service())
    stage.git(cart, "switch", "-qc", "refunds")
    write(cart / "refunds.py", props.REFUNDS)
    tell.line("The branch adds refunds, and all its tests pass. But none is about refunds:")
    _prove(stage, tell, "weak")
    write(cart / "test_refunds.py", props.refund_test())
    tell.line("Now one is:")
    _prove(stage, tell, "strong")


def _prove(stage: Stage, tell: Narrator, outcome: str) -> None:
    proof = stage.mesh("prove", "--check", props.test_command(), cwd=stage.root / "cart")
    expect(proof.stdout.startswith(outcome), f"the proof isn't {outcome}")
    tell.show("mesh prove", proof)
