"""``mesh mcp``."""


def mcp() -> None:
    """Serve the inbox, contracts, verification, recall and memory proposals over MCP on stdio.

    Example: claude mcp add --scope user mesh -- mesh mcp
    """
    from mesh.mcp.server import build

    build().run("stdio")
