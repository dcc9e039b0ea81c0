"""Mousepad, Xfce's text editor (GTK 3)."""

from tests.desktop.suite.application import Application

TEXT = "Plum and plum\n\tPear and pear\n\tFig and fig\nLime and lime\n"


class Mousepad(Application):
    name = bus_name = "Mousepad"
    landmark = "Search"

    def launch(self):
        self.text = TEXT + "Date and date\n" * self.is_colleague
        self.document = self.save("Work/order.txt" if self.is_colleague else "Work/fruit.txt", self.text)
        return self.desktop.launch("mousepad", "--disable-server", self.document, env={"GSETTINGS_BACKEND": "keyfile"})
