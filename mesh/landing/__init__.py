"""Move a branch only to a commit that the proof engine has judged against its tip."""
