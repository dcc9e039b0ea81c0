"""Guides: making one, and opening one that somebody else made."""
