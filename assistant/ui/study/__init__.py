"""The Studies view of the main window, and the windows that a participant sees."""
