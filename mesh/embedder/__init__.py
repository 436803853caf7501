"""The per-user daemon that holds the vectors, the model in its child, and their client."""
