"""The tools that the verifier runs, each a row that lists its flags and variables."""

from verify.runners import compiled, node, python
from verify.runners.runner import Runner

RUNNERS: tuple[Runner, ...] = (*python.RUNNERS, *node.RUNNERS, *compiled.RUNNERS)
