"""Put our entries into the client's settings, and take exactly those out again."""

from mesh.installing.changes import install, uninstall

__all__ = ["install", "uninstall"]
