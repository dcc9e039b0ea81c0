"""Input and windows from the X server."""
