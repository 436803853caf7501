"""The state of the mesh for people and programs: overview, JSON and status line."""
