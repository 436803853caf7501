"""When claims and checks run, by whose leave, and where their results go."""
