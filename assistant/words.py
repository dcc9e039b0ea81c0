"""Numbers, times and lists as a person would say them."""

import re
from collections.abc import Sequence
from datetime import date, datetime

from assistant.capture.actions import ANY_NAME, Action, Role
from db.keys import is_token
from trainer.runtime.trees.describe import counted, listed


def first_few(names: Sequence[str], most: int = 3) -> str:
    return listed(names if len(names) <= most else [*names[: most - 1], f"{len(names) - most + 1} more"])


def file_name(title: str, ending: str) -> str:
    return (" ".join(re.findall(r"[\w-]+", title))[:60] or "Guide") + ending


def day(seconds: float) -> str:
    then = date.fromtimestamp(seconds)
    return {-1: "Tomorrow", 0: "Today", 1: "Yesterday"}.get((date.today() - then).days, f"{then.day} {then:%b %Y}")


def moment(seconds: float, with_seconds: bool = False) -> str:
    return f"{day(seconds)} {datetime.fromtimestamp(seconds):{'%H:%M:%S' if with_seconds else '%H:%M'}}"


def when(seconds: float) -> str:
    """For the middle of a sentence: "today at 09:30", "on 3 Jan 2026 at 09:30"."""
    named = day(seconds)
    return f"{named.lower() if named.isalpha() else f'on {named}'} at {datetime.fromtimestamp(seconds):%H:%M}"


def duration(seconds: float) -> str:
    for size, unit in ((86400, "day"), (3600, "hour"), (60, "minute")):
        if seconds >= size:
            return counted(round(seconds / size), unit)
    return counted(max(round(seconds), 1), "second")


def stored_name(label: str, with_app: bool = True) -> str:
    """Such as "Writer: Menu item “Export as PDF” in File"."""
    if is_token(label):
        return f"A scrambled name ({label[-6:]})"
    action = Action.parse(label)
    if action is None:
        return label
    name = _in_words(action)
    name = name[:1].upper() + name[1:]
    return f"{action.app}: {name}" if with_app else name


def _in_words(action: Action) -> str:
    name = f"any {action.role}" if action.name == ANY_NAME else str(action.role)
    if action.role is Role.UNKNOWN:
        name = f"unnamed control {action.name}".rstrip()
    elif not action.name and action.role in (Role.TYPING, Role.SCROLL):
        name += " an unnamed field" if action.role is Role.TYPING else " an unnamed area"
    elif action.name not in ("", ANY_NAME):
        name += f" “{action.name}”"
    if action.path:
        name += f" in {' › '.join(action.path)}"
    if action.value:
        name += " set to any entry" if action.value == ANY_NAME else f" set to “{action.value}”"
    if action.onto:
        name += f" to {_in_words(action.onto)}" + (f" in {action.onto.app}" if action.onto.app != action.app else "")
    return f"{action.gesture} {name}".lstrip()
