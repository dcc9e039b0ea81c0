"""The person who is recorded, their profile, and the attributes that profiles have."""

from functools import partial

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from assistant.engine.assistant import Assistant
from assistant.engine.profiles import Attributes, attributes_and_people, definition, removal
from assistant.engine.topics import Topic
from assistant.ui.background import Loader
from assistant.ui.views.edits import EditNotice
from assistant.ui.widgets import (
    Dialog,
    ProfileForm,
    add,
    ask_text,
    attempt,
    choice,
    clear,
    column,
    form,
    label,
    line_edit,
    menu_button,
    row,
)
from assistant.ui.widgets.watcher import Watcher
from trainer.runtime.trees.attributes import spelling_key


class ProfileEditor(QWidget):
    def __init__(self, assistant: Assistant, edits: EditNotice) -> None:
        super().__init__()
        self._assistant, self._edits = assistant, edits
        self._attributes: Attributes = {}
        self._people: list[str] = []
        self._shown: tuple[object, ...] = ()
        self._form = ProfileForm({})
        self._parts = column(spacing=12)
        self.setLayout(self._parts)
        self._loader = Loader(self, lambda: partial(attributes_and_people, assistant.store), self._fill, edits.say)
        Watcher(self, assistant, (Topic.SETTINGS, Topic.LIBRARY), self._loader.request)

    def _fill(self, found: tuple[Attributes, list[str]]) -> None:
        assistant = self._assistant
        self._attributes, self._people = found
        shown = (assistant.settings.person, self._attributes)
        # Rebuilding after the person's own change would take the keyboard focus from them.
        if shown == self._shown and self._form.values() == assistant.profile:
            return
        self._shown = shown
        self._form = ProfileForm(self._attributes, assistant.profile)
        self._form.changed.connect(self._save)
        changes = {f"Change “{name}”…": partial(self._edit_attribute, name) for name in self._attributes}
        removals = {f"Remove “{name}”…": partial(self._remove_attribute, name) for name in self._attributes}
        attributes = menu_button(
            "Attributes", {"Add an attribute…": partial(self._edit_attribute, "")} | changes | removals
        )
        people = menu_button("Switch person", {"To someone known…": self._switch, "To someone new…": self._add_person})
        clear(self._parts)
        who = label(f"Recording as {assistant.settings.person}", "muted")
        add(self._parts, self._form, row(who, attributes, people, grow=who))

    def _save(self) -> None:
        if self._form.values() != self._assistant.profile:
            attempt(self, partial(self._assistant.set_profile, self._form.values()))

    def _become(self, person: str) -> None:
        self._assistant.update_settings(person=person)

    def _switch(self) -> None:
        people = choice("Person", {code: code for code in self._people}, self._assistant.settings.person)
        text = "Each person has their own profile, history and mutes. Tasks are shared."
        dialog = Dialog(self, "Switch person", text, "Switch", people)
        dialog.verb.setEnabled(bool(self._people))
        dialog.ask(lambda: self._become(people.currentData()))

    def _add_person(self) -> None:
        ask_text(self, "New person", "Give them a short code. It need not be their name.", "Switch", self._become)

    def _edit_attribute(self, existing: str) -> None:
        name = line_edit("Name", existing, "team")
        name.setEnabled(not existing)
        values = QPlainTextEdit()
        values.setPlainText("\n".join(self._attributes.get(existing, ())))
        values.setTabChangesFocus(True)
        text = "Write one value on each line, or none for free text or a number."
        title = "Change attribute" if existing else "Add an attribute"
        dialog = Dialog(self, title, text, "Save", form({"Name": name, "Values": values}))
        taken = {"", *map(spelling_key, self._attributes)}
        dialog.require(lambda: existing or spelling_key(name.text()) not in taken, name.textChanged)
        dialog.ask(lambda: self._edits.run(definition(existing or name.text(), values.toPlainText())))

    def _remove_attribute(self, name: str) -> None:
        text = "Everyone’s value of it will be deleted, from earlier examples too."
        self._edits.confirm(f"Remove “{name}”?", text, "Remove", removal(name))
