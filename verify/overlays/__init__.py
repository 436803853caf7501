"""Show a copy the installed dependencies.

An overlay is a new folder of links to single packages. Through a link to the whole folder,
``uv run`` would repoint the user's environment and ``npm ci`` would empty it.
"""
