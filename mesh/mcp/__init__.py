"""The tools of `mesh mcp`."""
