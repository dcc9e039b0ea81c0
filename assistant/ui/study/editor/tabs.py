"""The editor's tabs, but for the tasks'."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QLineEdit, QWidget

from assistant.capture.events import Capture, RunningApp
from assistant.study.design.draft import ProtocolDraft, within_study
from assistant.ui.background import on_interface_thread
from assistant.ui.study.editor.fields import EntryList, Fields, aligned, page, spin_box
from assistant.ui.widgets import (
    STRETCH,
    Card,
    ask_for_files,
    attempt,
    button,
    check_box,
    choice,
    column,
    holding,
    literal,
    menu_button,
    row,
)
from assistant.ui.widgets.layouts import Item

_DESIGNS = {
    "Between subjects: one condition each": "between",
    "Within subjects: everyone meets all": "within",
    "Mixed: all conditions of one group": "mixed",
}
_QUESTIONNAIRES = {
    "SEQ": "SEQ: how easy it was, after each task",
    "SUS": "SUS: usability, in ten items",
    "UMUX-Lite": "UMUX-Lite: usability, in two items",
    "NASA-TLX": "NASA-TLX: workload, in six items",
}
_MOMENTS = {"After each task": "after_each_task", "After each condition": "", "Once, at the end": "at_end"}


def study_tab(draft: ProtocolDraft, capture: Capture) -> QWidget:
    top, consent = Fields(draft), Fields(draft, "consent")
    applications = top.names("applications", "Nothing else is recorded")
    applications.setAccessibleName("Applications")
    basics = {
        "Study name": top.text("name"),
        "Participants": top.number("participants", 1, 100_000, 1),
        "Applications": holding(row(applications, _running_menu(capture, applications), grow=applications)),
        "Sites": top.names("sites", "In a browser, only these are recorded: example.org"),
    }
    texts = {
        "Consent text": consent.prose("text", 5),
        "Contact": consent.text("contact"),
        "Data is kept": consent.text("retention"),
    }
    return page(
        Card(
            "",
            "",
            aligned(basics),
            top.flag("counterbalance", "Vary the order of the tasks, in a balanced Latin square", True),
        ),
        Card(
            "Consent",
            "The form also lists exactly what is stored.",
            aligned(texts),
            consent.flag("readable_content", "Store the names of links, rows and pages as words"),
            consent.flag("pictures", "Ask to keep a picture of the application at each step"),
        ),
    )


def conditions_tab(draft: ProtocolDraft) -> QWidget:
    top, guidance = Fields(draft), Fields(draft, "guidance")

    def details(entries: EntryList, condition: Fields) -> Sequence[Item]:
        fields: dict[str, QWidget] = {"Name": entries.name_field(condition)}
        if "mixed" in str(top.get("design")).lower():
            fields["Group"] = condition.text("group", "Each person is in one group")
        fields["Starts with"] = condition.command("As each task says")
        fields["Materials"] = _path_field(
            condition, "materials", "Materials", "materials", QFileDialog.FileMode.Directory
        )
        model = _path_field(
            guidance, "model", "Model", "A model in the study's folder", QFileDialog.FileMode.ExistingFile
        )
        return [
            Card("", "", aligned(fields)),
            Card(
                "Help",
                "All conditions share one model, trained on other people.",
                condition.flag("guidance", "Hints, when the model is sure enough"),
                condition.flag("walkthrough", "A walk-through of each task"),
                aligned({"Model": model, "Threshold": guidance.number("threshold", 0.05, 0.99, 0.7)}),
            ),
        ]

    nothing = "Everyone does the same. To compare designs, add a condition for each; the first is the baseline."
    entries = EntryList(draft, "conditions", "condition", lambda name: {"name": name}, details, nothing)
    design = top.option("design", _DESIGNS, "between")

    def follow_design() -> None:
        for index in range(len(top.get("conditions", []))) if design.currentData() != "mixed" else ():
            Fields(draft, "conditions", index).set("group", None)
        entries.rebuild()

    design.activated.connect(follow_design)
    return holding(column(aligned({"Design": design}), entries, spacing=0, grow=entries, margins=(0, 16, 0, 0)))


def attributes_tab(draft: ProtocolDraft) -> QWidget:
    def details(entries: EntryList, attribute: Fields) -> Sequence[Item]:
        def switch(is_number: bool) -> None:
            if is_number != bool(attribute.get("range")):
                attribute.set("range", [0, 100] if is_number else None)
                attribute.set("values", None)
                entries.rebuild()

        def bound(end: int) -> QWidget:
            def change(value: float) -> None:
                attribute.set("range", [value if at == end else old for at, old in enumerate(attribute.get("range"))])

            return spin_box(attribute.get("range")[end], -1e9, 1e9, change)

        is_number = bool(attribute.get("range"))
        fields: dict[str, QWidget] = {
            "Name": entries.name_field(attribute),
            "Question": attribute.text("question", "How old are you?"),
            "Answer": choice("", {"One of a list": False, "A number": True}, is_number, switch),
        }
        listed = "One on each line. Offer broad bands: a rare answer can identify someone."
        fields |= (
            {"Least": bound(0), "Most": bound(1)} if is_number else {"Values": attribute.lines("values", 6, listed)}
        )
        return [Card("", "", aligned(fields))]

    nothing = "Ask about the person, such as their experience or age, to learn which kinds of user have which trouble."
    return EntryList(draft, "attributes", "attribute", lambda name: {"name": name}, details, nothing)


def questions_tab(draft: ProtocolDraft) -> QWidget:
    top = Fields(draft)
    asked = ["-".join(name.upper().split()) for name in draft.get_list(("questionnaires",))]
    boxes = {name: check_box(text) for name, text in _QUESTIONNAIRES.items()}
    for name, box in boxes.items():
        box.setChecked(name.upper() in (("SEQ", "SUS") if top.get("questionnaires") is None else asked))
        box.clicked.connect(lambda: top.set("questionnaires", [name for name in boxes if boxes[name].isChecked()]))

    def details(entries: EntryList, question: Fields) -> Sequence[Item]:
        def switch(is_open: bool) -> None:
            if is_open != question.get("open", False):
                ends = {"low": "Strongly disagree", "high": "Strongly agree", "points": None}
                question.set("open", is_open or None)
                for key, value in ends.items():
                    question.set(key, None if is_open else value)
                entries.rebuild()

        def ask_at(moment: str) -> None:
            for key in filter(None, _MOMENTS.values()):
                question.set(key, key == moment or None)

        is_open, moment = question.get("open", False), next((key for key in _MOMENTS.values() if question.get(key)), "")
        fields: dict[str, QWidget] = {
            "Name": entries.name_field(question),
            "Wording": question.text("text", "What was hardest?"),
            "Asked": choice("", _MOMENTS, moment, ask_at),
            "Answer": choice("", {"In their own words": True, "A rating": False}, is_open, switch),
        }
        if not is_open:
            fields |= {
                "Low end": question.text("low"),
                "High end": question.text("high"),
                "Points": question.number("points", 2, 11, 5),
            }
        return [Card("", "", aligned(fields))]

    own = EntryList(
        draft,
        "questions",
        "question",
        lambda name: {"name": name, "open": True},
        details,
        "Add a rating or an open question of your own.",
    )
    per_task = top.flag("tlx_after_each_task", "Ask it after each task")
    per_task.setEnabled(boxes["NASA-TLX"].isChecked())
    boxes["NASA-TLX"].toggled.connect(per_task.setEnabled)
    *others, workload = boxes.values()
    standard = Card("Standard questionnaires", "", *others, row(workload, 16, per_task, STRETCH))
    return holding(column(standard, own, spacing=0, grow=own, margins=(0, 16, 4, 0)))


def _path_field(fields: Fields, key: str, name: str, placeholder: str, mode: QFileDialog.FileMode) -> QWidget:
    text, study = fields.text(key, placeholder), fields.draft.study
    text.setAccessibleName(name)

    def take(path: Path) -> None:
        attempt(text.window(), lambda: text.setText(within_study(path, study)))

    browse = button(
        "Browse…",
        lambda: ask_for_files(text.window(), name, study.folder, "", mode, take),
        name=f"Browse for the {key}",
    )
    return holding(row(text, browse, grow=text))


def _running_menu(capture: Capture, field: QLineEdit) -> QWidget:
    made = menu_button("Running now", {})

    def fill(apps: list[RunningApp]) -> None:
        made.menu().clear()
        for app in apps:
            entry = made.menu().addAction(literal(app.name))
            entry.triggered.connect(
                lambda _=False, it=app: field.setText(", ".join(filter(None, (field.text().strip(" ,"), it.name))))
            )
        if not apps:
            made.menu().addAction("Open the application first").setEnabled(False)

    fill([])
    capture.running_apps(answer := on_interface_thread(made, fill))
    made.menu().aboutToShow.connect(lambda: capture.running_apps(answer))
    return made
