"""GNOME Text Editor (GTK 4)."""

from tests.desktop.suite.application import Application

TEXT = "Plum and plum\nPear and pear\nFig and fig\nLime and lime\n"


class TextEditor(Application):
    name = bus_name = "gnome-text-editor"
    landmark = "Open"

    def launch(self):
        self.text = TEXT + "Date and date\n" * self.is_colleague
        self.document = self.save("Work/order.txt" if self.is_colleague else "Work/fruit.txt", self.text)
        environment = {"GSETTINGS_BACKEND": "keyfile", "GSK_RENDERER": "cairo"}
        return self.desktop.launch("gnome-text-editor", "--standalone", self.document, env=environment)
