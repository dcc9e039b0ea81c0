"""Goal trees at run time: their nodes, and scoring a whole episode with them."""
