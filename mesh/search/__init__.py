"""Find the notes that bear on a dialog's prompt."""
