"""The journal: its records, its files, and the state that is folded from them."""
