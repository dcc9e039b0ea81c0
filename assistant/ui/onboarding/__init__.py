"""Windows that lead a person through something new: the first run, the demo and the behaviour exercise."""
