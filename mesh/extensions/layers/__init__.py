"""Four layers of context. Only the person or the verifier can raise a note's layer."""

COMMANDS = {"layers": "cli:app"}
