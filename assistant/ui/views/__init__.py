"""The main window, with a folder for each of its views."""
