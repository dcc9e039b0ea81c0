"""Saving a document in any format."""
