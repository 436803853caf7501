"""Confine a run, so that it changes nothing outside its copy and reaches no service."""
