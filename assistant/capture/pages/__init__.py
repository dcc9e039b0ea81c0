"""Measuring the page that a browser shows, for behaviour tracking."""
