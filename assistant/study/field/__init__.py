"""Field studies: weeks of recording at people's own desks, returned in sealed packages."""
