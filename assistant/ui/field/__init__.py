"""A field study's windows: joining, prompts, and reviewing what is sent."""
