"""The editor's tab of tasks."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QWidget

from assistant.study.design.draft import ProtocolDraft
from assistant.ui.study.editor.fields import EntryList, Fields, aligned
from assistant.ui.widgets import STRETCH, Card, button, check_box, choice, column, holding, label, row
from assistant.ui.widgets.layouts import Item

Record = Callable[[str, Sequence[str], str | None, Callable[[Mapping[str, Any]], None]], None]
"""Given a prompt, a start and its materials, has the researcher do the task, and calls back with the task's keys."""


def tasks_tab(draft: ProtocolDraft, record: Record) -> QWidget:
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
        "Shortest path": rule.lines("shortest_path", 2, hint("One action on each line")),
    }
    parts: dict[tuple[str, str], dict[str, QWidget]] = {
        ("An action", "success"): {"Success action": rule.lines("success", 2, hint("Any one of these"))},
        ("A page", "success_page"): {
            "Success page": rule.lines("success_page", 1, hint("An address or a title; * stands for anything"))
        },
        ("A file", "success_file"): {
            "File to check": check.text("path", hint("Such as materials/note.txt")),
            "It contains": check.lines("contains", 1),
            "It lacks": check.lines("lacks", 1),
            "It is the same as": check.text("same_as"),
        },
        ("An answer", "success_answer"): {"Right answer": rule.lines("success_answer", 1, hint("Any one of these"))},
    }
    boxes, holders = [], []
    for (title, key), fields in parts.items():
        box, holder = check_box(title), holding(aligned(fields))
        box.setChecked(bool(rule.get(key)))
        if not box.isChecked():
            holder.hide()
        box.toggled.connect(partial(_use_fields, holder))
        boxes.append(box)
        holders.append(holder)
    explanation = hint("With none, pressing Done is a success. An action or a page will do; the others must hold too.")
    judged = holding(column(row(*boxes, STRETCH, spacing=18, margins=(0, 7, 0, 0)), label(explanation, "caption")))
    return column(aligned(way | {"Judged by": judged}), *holders)


def _use_fields(holder: QWidget, is_used: bool) -> None:
    holder.setVisible(is_used)
    if not is_used:
        for line in holder.findChildren(QLineEdit):
            line.clear()
        for box in holder.findChildren(QPlainTextEdit):
            box.clear()
