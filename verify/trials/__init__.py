"""One execution of a command in one fresh copy. A run is made of one trial or more."""
