"""Make the throwaway copy of a checkout, and run a command in it."""
