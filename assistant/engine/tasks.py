"""Every edit of tasks and their examples."""

from db.queries.goals import list_goals
from db.store import Store


def task_name(store: Store, typed: str) -> str:
    """A known task's own spelling: "export" beside "Export" would share its belief, and neither give a hint."""
    name = " ".join(typed.split())
    known = [goal.name for goal in list_goals(store) if goal.name.casefold() == name.casefold()]
    return known[0] if known and name not in known else name
