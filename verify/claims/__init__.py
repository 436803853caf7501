"""Find the claims that a note declares or makes in prose."""
