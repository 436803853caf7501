"""Memory tiers, from the journal's uses and outcomes."""
