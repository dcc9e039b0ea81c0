"""From the store to a model: what is learned from, training, retraining and finding routines."""
