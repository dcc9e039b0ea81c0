"""From a platform's signals to reports, and from an action back to its place on screen, through the privacy filter."""
