"""Contracts: how notes state them, and who may move them."""
