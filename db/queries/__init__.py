"""Reading and changing what the store holds, one subject to a module."""
