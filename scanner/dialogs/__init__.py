"""Dialogs, their checkouts, and the messages between them."""
