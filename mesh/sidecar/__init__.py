"""The process beside each session: it answers hooks, watches notes and rings the bell."""
