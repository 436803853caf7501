"""What the files say: notes, dialogs, contracts, the catalog and the journal."""
