"""Joins accessible objects to windows whose places are known, from the X server or from the helper in a compositor."""
