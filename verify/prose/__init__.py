"""Read claims out of English, Korean, Chinese and Japanese Markdown."""
