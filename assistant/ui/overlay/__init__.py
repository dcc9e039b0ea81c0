"""The windows that float over other applications: the hint card, its ring, the walk-through and the teaching bar."""
