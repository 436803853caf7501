"""The story of `mesh demo`, and the stage that tests and benchmarks play on too."""
