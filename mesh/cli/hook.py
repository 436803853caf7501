"""``mesh hook``."""

import typer


def hook() -> None:
    """Answer one hook event from stdin, without a sidecar.

    Example: mesh hook < event.json
    """
    from mesh.hooks.__main__ import main

    raise typer.Exit(main())
