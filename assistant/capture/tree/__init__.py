"""Accessibility trees. The rules that name controls hold on every platform; `screen` serves Windows and macOS."""
