"""Let only a store's active memories through a search, which reads all its files as notes."""

from mesh.extensions.common.stores import Store
from mesh.extensions.memory.store import read_store
from mesh.workspace import Workspace
from recall.hits import Hit


def screen(_: Workspace, hit: Hit) -> Hit | None:
    home, folder, _rest = hit.file.partition("/.agents/.engram/")
    if not folder:
        return hit
    contents = read_store(Store(home + folder.rstrip("/"), "workspace", home))
    return hit if any(memory.file == hit.file for memory in contents.active) else None
