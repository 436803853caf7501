"""Read new source for signs that it was fitted to its tests. Each sign holds a proof."""
