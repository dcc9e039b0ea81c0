"""The Settings view, whose parts the first run also uses."""
