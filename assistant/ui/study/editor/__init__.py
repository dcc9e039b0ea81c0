"""Editing a protocol in a window."""
