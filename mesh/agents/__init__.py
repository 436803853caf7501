"""The coding agents that we work with. Only these packages know their files and formats."""
