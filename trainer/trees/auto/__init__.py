"""The default method: smoothed trees whose splits are earned on held-out people, blended and calibrated."""
