"""From stored trials to outcomes, measures and comparisons."""
