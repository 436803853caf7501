"""What we do on each of the client's events."""
