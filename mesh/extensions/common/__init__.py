"""What more than one extension needs."""
