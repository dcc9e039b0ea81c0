"""Following an unbroken stream of actions, and advising the next step."""
