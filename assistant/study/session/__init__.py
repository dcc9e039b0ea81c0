"""Taking one participant through a study."""
