"""Count the tests of a run, from a runner's report or from what it printed."""
