"""The ``mesh`` command: one module per command, each a thin face on shared functions."""
