"""The capture process: starting and restarting it, its threads, and its pipes to the tray."""
