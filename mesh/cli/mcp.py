"""``mesh mcp``."""


def mcp() -> None:
    """Serve the agents' commands over MCP, on stdio.

    Example: claude mcp add --scope user mesh -- mesh mcp
    """
    from mesh.mcp.server import build

    build().run("stdio")
