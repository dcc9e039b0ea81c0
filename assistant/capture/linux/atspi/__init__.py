"""The accessibility tree on Linux, which is the same under X11 and Wayland."""
