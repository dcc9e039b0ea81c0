"""Deleting events and people, and removing their bytes from every file."""
