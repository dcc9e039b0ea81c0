"""The editor's tab of tasks."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from PySide6.QtWidgets import QWidget

from assistant.study.design.draft import Draft
from assistant.ui.study.editor.fields import EntryList, Fields, aligned
from assistant.ui.widgets import STRETCH, Card, button, choice, column, label, row
from assistant.ui.widgets.layouts import Item

Record = Callable[[str, Sequence[str], str | None, Callable[[Mapping[str, Any]], None]], None]
"""Given a prompt, a start and its materials, has the researcher do the task, and calls back with the task's keys."""


def tasks_tab(draft: Draft, record: Record) -> QWidget:
    shown_condition = ""

    def details(entries: EntryList, task: Fields) -> Sequence[Item]:
        conditions = {
            each.get("name"): Fields(draft, "conditions", at) for at, each in enumerate(draft.get(("conditions",), []))
        }
        condition = conditions.get(shown_condition)
        rule = Fields(draft, *draft.variant(int(task.place[1]), shown_condition)) if condition else task

        def show_for(name: str) -> None:
            nonlocal shown_condition
            shown_condition = name
            entries.rebuild()

        def take(keys: Mapping[str, Any]) -> None:
            for key, value in keys.items():
                # A variant that leaves a list out would get the task's.
                rule.set(
                    key, [] if value is None and rule is not task and isinstance(task.get(key), list | str) else value
                )
            entries.rebuild()

        def begin() -> None:
            # Without a variant, the first condition stands for all.
            setting = condition or next(iter(conditions.values()), None)
            sources = [*[rule] * (rule is not task), *filter(None, [setting]), task]
            start = next(filter(None, (draft.get_list((*each.place, "start")) for each in sources)), [])
            record(
                rule.get("prompt") or task.get("prompt", ""), start, setting.get("materials") if setting else None, take
            )

        general = {
            "Name": entries.name_field(task),
            "Prompt": task.prose("prompt", 2, "What to achieve, but not how"),
            "Question": task.text("question", "If the task is to find something out"),
            "Time limit": task.number("time_limit", 0, 86_400, 0, " s", "None"),
        }
        options = {"In all conditions": ""} | {f"In {name}": name for name in conditions}
        which = [choice("Condition", options, shown_condition, show_for)] if len(conditions) > 1 else []
        heading = row(
            label("The right way", "heading", wrap=False),
            8,
            *which,
            STRETCH,
            button("Record it by doing it…", begin, "primary"),
        )
        return [
            Card("", "", aligned(general), task.flag("practice", "For practice: it comes first and is not measured")),
            Card("", "", heading, _rule_fields(rule, is_variant=rule is not task)),
        ]

    return EntryList(draft, "tasks", "task", lambda name: {"name": name}, details, "A study needs a task.")


def _rule_fields(rule: Fields, is_variant: bool) -> Item:
    def hint(text: str) -> str:
        return "As in all conditions" if is_variant else text

    check = rule.within("success_file")
    way = {
        "Starts with": rule.command(hint("A web address, or a command: mousepad materials/note.txt")),
        "Shortest path": rule.lines("shortest_path", 3, hint("One action on each line")),
    }
    success: dict[str, QWidget] = {
        "Success action": rule.lines("success", 2, hint("Any one of these")),
        "Success page": rule.lines("success_page", 1, hint("An address or a title; * stands for anything")),
        "Right answer": rule.lines("success_answer", 1, hint("Any one of these")),
        "File to check": check.text("path", hint("materials/note.txt")),
        "It contains": check.lines("contains", 1),
        "It lacks": check.lines("lacks", 1),
        "It is the same as": check.text("same_as"),
    }
    explanation = "Success needs the action or the page, and the answer and the file, as far as they are given."
    return column(aligned(way), 2, label(explanation, "caption"), aligned(success))
