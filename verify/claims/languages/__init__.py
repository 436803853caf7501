"""The phrases that make a claim, one module for each language."""
