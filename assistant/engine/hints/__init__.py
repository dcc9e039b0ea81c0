"""From a person's latest actions to the hint that they are shown."""
