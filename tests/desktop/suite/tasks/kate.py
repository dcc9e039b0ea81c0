"""Kate, KDE's text editor (Qt 5)."""

from tests.desktop.suite.application import Application

TEXT = "Plum and plum\nPear and pear\nFig and fig\nLime and lime\n"


class Kate(Application):
    name = bus_name = "Kate"
    landmark = "Settings"

    def launch(self):
        self.text = TEXT + "Date and date\n" * self.is_colleague
        self.document = self.save("Work/order.txt" if self.is_colleague else "Work/fruit.txt", self.text)
        return self.desktop.launch("kate", "--block", self.document)
