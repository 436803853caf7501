"""Drift: whether a prompt asks for the kind of thing that the negative anchors describe."""
