"""Procedures: a task's steps as its author approved them. Drafting, editing, storing and searching them."""
