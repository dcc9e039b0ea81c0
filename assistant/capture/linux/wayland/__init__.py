"""Capture under Wayland."""
