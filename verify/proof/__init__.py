"""Judge the change between two trees by running them. ``engine.py`` holds the rule."""
