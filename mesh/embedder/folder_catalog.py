"""The catalog of a folder that is searched on its own, as with ``--dir``."""

import os
import shutil
import time
from contextlib import closing
from pathlib import Path

from mesh.embedder.run_files import store_of
from mesh.workspace import Workspace
from scanner.errors import BadInput
from scanner.notes.catalog import Catalog
from scanner.notes.folders import Folder

_KEPT_SECONDS = 30 * 86400


def scan_folder(workspace: Workspace, folder: Path) -> Path:
    """Bring the catalog of ``folder`` up to date, and return the store that holds it."""
    if not os.path.isdir(folder):
        raise BadInput(f"{folder} is not a folder. Give --dir a folder of Markdown notes.")
    path, reader = str(folder.resolve()), workspace.reader
    store = store_of(workspace.home, path)
    with closing(Catalog(store / "catalog.sqlite")) as catalog:
        catalog.scan([Folder(path)], reader, edition=reader.edition)
    store.touch()
    for other in store.parent.iterdir():
        if time.time() - other.stat().st_mtime > _KEPT_SECONDS:
            shutil.rmtree(other, ignore_errors=True)
    return store
