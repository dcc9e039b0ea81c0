"""Finding a taught control again: the clues that tell it from its twins, and where it is on screen."""
