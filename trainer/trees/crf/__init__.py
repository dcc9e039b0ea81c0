"""Training the conditional random fields of `trainer.runtime.trees.crf`."""
