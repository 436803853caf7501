"""What is relevant: chunks, lexical and vector search, and their ranking."""
