"""Real tasks in real applications, taught in one home and finished by the hints alone in another."""
