"""What can be done with a task from any list of them. Each imports its window only when it is chosen."""

from collections.abc import Sequence
from datetime import date
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from assistant.engine.assistant import Assistant
from assistant.engine.tasks import LONGEST_NAME
from assistant.ui.background import awaited, run_in_background
from assistant.ui.widgets import Dialog, ask_for_files, ask_text, choice, form, show_error, show_message
from assistant.words import file_name


def edit_steps(parent: QWidget, assistant: Assistant, task: str) -> None:
    from assistant.ui.views.tasks.editor import edit_task

    edit_task(assistant, task, parent)


def copy_and_edit(parent: QWidget, assistant: Assistant, task: str) -> None:
    from assistant.engine.guides.copying import copying

    def copy(typed: str) -> None:
        def finish(problem: str) -> None:
            show_error(parent, problem) if problem else edit_steps(parent, assistant, name)

        name = " ".join(typed.split())
        edit = copying(assistant.library, task, assistant.profile, assistant.settings.person, name)
        assistant.apply(edit, awaited(parent, finish))

    advice = "The copy is your own task, and later editions of the guide do not change it."
    ask_text(parent, "Copy and edit", advice, "Copy", copy, f"{task} (my copy)"[:LONGEST_NAME], longest=LONGEST_NAME)


def save_as_document(parent: QWidget, assistant: Assistant, tasks: Sequence[str], title: str) -> None:
    from assistant.engine.documents.content import compose
    from assistant.ui.documents.saving import FORMATS, save_document

    def save(path: Path) -> None:
        library = assistant.library
        known = [task for task in tasks if task in library.goals]
        say = partial(show_message, parent, "The document is saved", f"It is one file, with its pictures: {path}")
        run_in_background(
            parent, lambda: save_document(compose(library, known, title, date.today()), path), lambda _: say()
        )

    def ask_where() -> None:
        ending = kind.currentData()
        place, pattern = Path.home() / file_name(title, ending), f"{FORMATS[ending]} (*{ending})"
        ask_for_files(parent, "Save the document", place, pattern, QFileDialog.FileMode.AnyFile, save)

    if not set(tasks) & set(assistant.library.goals):
        show_error(parent, "This task has not been learned yet. Approve its steps, or wait a moment.")
        return
    kind = choice("Format", {name: ending for ending, name in FORMATS.items()})
    advice = "Numbered steps with their notes and pictures, for anyone to read without Foretask."
    Dialog(parent, "Save as a document", advice, "Save…", form({"Format": kind})).ask(ask_where)
