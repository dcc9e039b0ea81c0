"""The Guides view."""
