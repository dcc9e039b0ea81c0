"""The questions that the Studies view asks."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QPlainTextEdit, QSpinBox, QWidget

from assistant.study.analysis.outcomes import Participant, Status, dropped_out, excluded, reinstated
from assistant.study.design.bundles import MOST_MACHINES
from assistant.study.design.ethics import ethics_sheet, write_sheet
from assistant.study.design.protocol import Protocol
from assistant.study.folder import Study
from assistant.ui.widgets import (
    Dialog,
    Notice,
    ask_for_files,
    attempt,
    button,
    check_box,
    choice,
    confirm,
    form,
    holding,
    line_edit,
    row,
)

_EXAMPLES = {
    "A blank protocol": "blank",
    "A usability study": "usability",
    "Four ways of navigating": "behaviours",
    "Weeks at people’s own desks": "field",
}


def ask_for_new_study(parent: QWidget, then: Callable[[Path, str], object]) -> None:
    example, folder = choice("Begin from", _EXAMPLES, "usability"), line_edit("Folder", str(Path.home() / "My study"))

    def browse() -> None:
        mode = QFileDialog.FileMode.Directory
        ask_for_files(dialog, "The study's folder", Path.home(), "", mode, lambda path: folder.setText(str(path)))

    place = holding(row(folder, button("Browse…", browse), grow=folder))
    text = "The folder gets the protocol, which you can then edit, and later everything that the study records."
    dialog = Dialog(parent, "New study", text, "Create", form({"Begin from": example, "Folder": place}))
    dialog.require(lambda: folder.text().strip(), folder.textChanged)
    dialog.ask(lambda: then(Path.home() / Path(folder.text().strip()).expanduser(), example.currentData()))


def ask_to_invite(parent: QWidget, open_places: int, then: Callable[[int], object]) -> None:
    count = QSpinBox(minimum=1, maximum=1000, value=max(open_places, 1))
    text = "Each participant gets a file of their own, with their code and condition. The first freezes the protocol."
    Dialog(parent, "Invite participants", text, "Write invitations", form({"Invitations": count})).ask(
        lambda: then(count.value())
    )


def show_sheet(parent: QWidget, study: Study, advice: list[str]) -> None:
    text = QPlainTextEdit(ethics_sheet(study), readOnly=True, tabChangesFocus=True)
    text.setAccessibleName("What the study stores")

    def write(path: Path) -> None:
        attempt(parent, lambda: write_sheet(study, path))

    explanation = "This sheet says exactly what it stores, for an ethics board."
    dialog = Dialog(
        parent, "The protocol is ready to run", explanation, "Save the sheet…", Notice("\n".join(advice)), text
    )
    dialog.resize(dialog.fontMetrics().averageCharWidth() * 108, 580)
    mode = QFileDialog.FileMode.AnyFile
    dialog.accepted.connect(
        lambda: ask_for_files(parent, "Save", study.folder / "ethics.txt", "Text (*.txt)", mode, write)
    )
    dialog.open()


def ask_for_pilot(parent: QWidget, protocol: Protocol, then: Callable[[str], object]) -> None:
    names = [condition.name for condition in protocol.conditions]
    if len(names) == 1:
        then(names[0])
        return
    condition = choice("Condition", {name: name for name in names})
    text = "A pilot freezes nothing and is left out of the results."
    dialog = Dialog(parent, "Run a pilot", text, "Run", form({"Condition": condition}))
    dialog.ask(lambda: then(condition.currentData()))


def ask_for_machines(parent: QWidget, prepared: int, then: Callable[[int], object]) -> None:
    count = QSpinBox(minimum=1, maximum=MOST_MACHINES)
    count.setValue(prepared or 3)
    count.setEnabled(not prepared)
    text = (
        "Each machine gets a folder with the protocol and its own share of the allocation. From then on the number is "
        "fixed, and participants run from those folders only. Prepare again after changing the protocol."
    )
    dialog = Dialog(parent, "Prepare for several machines", text, "Prepare", form({"Machines": count}))
    dialog.ask(lambda: then(count.value()))


def ask_to_export(parent: QWidget, then: Callable[[bool], object]) -> None:
    everyone = check_box("Include those who did not agree to sharing (for our own analysis only)")
    text = "Tidy tables and a codebook, for a spreadsheet, R and SPSS, go into “export” in the study's folder."
    dialog = Dialog(parent, "Export", text, "Export", everyone)
    dialog.ask(lambda: then(everyone.isChecked()))


def ask_to_withdraw(parent: QWidget, code: str, then: Callable[[str], object], advice: str = "") -> None:
    text = (
        "Their recordings and answers are erased from this folder for good, together with its report, its "
        f"export and the models trained on them. Only a count remains. {advice}"
    )
    confirm(parent, f"Withdraw {code}?", text.strip(), "Erase", lambda: then(code))


def ask_to_mark_person(
    parent: QWidget, code: str, participant: Participant, then: Callable[[Participant], object]
) -> None:
    options: dict[str, Callable[[str], Participant]] = {
        "Excluded from the analysis": lambda why: excluded(participant, why)
    }
    if participant.status == Status.UNFINISHED:
        options["Dropped out; finished tasks count"] = lambda why: dropped_out(participant, why)
    if participant.is_excluded or participant.status == Status.DROPPED_OUT:
        again = "Included again" if participant.is_excluded else "Taking part again"
        options = {again: lambda _: reinstated(participant), **options}
    verdict = choice("Counts as", {name: name for name in options})
    reason = line_edit("Reason", participant.reason, "Shown in the report")
    text = "Mark them on their own machine, and the next participant there takes their place in the allocation."
    dialog = Dialog(parent, f"Participant {code}", text, "Save", form({"Counts as": verdict, "Reason": reason}))
    dialog.ask(lambda: then(options[verdict.currentData()](reason.text())))
