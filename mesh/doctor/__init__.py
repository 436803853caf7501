"""The checks of `mesh doctor`."""
