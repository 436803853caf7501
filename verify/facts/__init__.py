"""Find what a text says about Git and files, and check it against the local repository."""
