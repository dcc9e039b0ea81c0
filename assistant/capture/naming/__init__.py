"""What controls and applications are called, and which of those names may be a person's content."""
