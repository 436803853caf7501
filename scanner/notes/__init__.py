"""Read Markdown notes, and keep the catalog of them."""
