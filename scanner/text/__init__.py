"""Keep users' text as text: masked, quoted, or drawn."""
