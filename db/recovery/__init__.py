"""Getting data back after damage, a missing file or a crash."""
