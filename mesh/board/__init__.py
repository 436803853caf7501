"""The live view of `mesh board`."""
