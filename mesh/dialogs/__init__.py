"""Join a checkout as a dialog, and tell who is running a command."""
