"""Make the clean copy of a checkout, with its history and its dependencies."""
