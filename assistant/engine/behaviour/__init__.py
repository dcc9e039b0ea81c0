"""Navigation behaviour: frames from events, tracking them live, and training on them."""
