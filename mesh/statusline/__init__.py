"""The status line's script. Installed launchers name it by this path."""
