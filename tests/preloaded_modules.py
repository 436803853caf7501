"""What the forks of ``preloaded.py`` find imported: every command, and what most of them load."""

import gc
import importlib

import pydantic

from mesh.cli.main import build

for name in ("tests.preloaded", "mesh.verifier.execute", "verify.claims.reader", "filelock"):
    importlib.import_module(name)
build()
# Typer checks arguments with pydantic, which loads most of itself only when it is used.
pydantic.TypeAdapter(int)
gc.freeze()
