"""What the suite must know of an application, and of a task in it."""

import shutil
import time
from collections.abc import Callable
from dataclasses import dataclass

from tests.desktop.suite.person import Person
from tests.desktop.suite.sight import Sight


@dataclass(frozen=True)
class Task:
    application: type["Application"]
    title: str
    records: tuple
    script: Callable
    back: Callable | None

    @property
    def name(self):
        return f"{self.application.__name__.lower()}-{self.script.__name__.replace('_', '-')}"


class Application:
    """An unmodified application on a private desktop, with the files and settings that its tasks start from."""

    name: str
    """What a person chooses in Foretask."""
    bus_name: str
    """Its name on the accessibility bus."""
    landmark: object
    """A control that shows once it has started."""
    sites: tuple[str, ...] = ()
    tasks: list[Task]

    def __init_subclass__(cls):
        cls.tasks = []

    def __init__(self, desktop, window=None, is_colleague=False):
        """The colleague who follows a guide has other files and settings than its author."""
        self.desktop, self.window, self.is_colleague = desktop, window, is_colleague
        self.home, self.files = desktop.home, desktop.home / "Work"
        self.sight = Sight(desktop, self.bus_name)
        self.person = Person(desktop, self.sight)
        self._process = None

    @classmethod
    def task(cls, title, *records, back=None):
        """Decorates `script(application, record)`, which returns the steps and a function that checks the result.

        The last record is the colleague's. `back(application)` gives the steps from the end of one example to the
        start of the next; without it the application is started afresh.
        """
        return lambda script: cls.tasks.append(Task(cls, title, records, script, back))

    def launch(self):
        """Write the files and settings to start from, and return the process."""
        raise NotImplementedError

    def other_work(self):
        """Short lists of steps that belong to no task, and end where they began."""
        raise NotImplementedError

    def start(self):
        if self._process:
            self.desktop.end(self._process)
            self.desktop.wait_until(lambda: not self.sight.windows(), f"{self.name} to end")
        for folder in (self.files, *(self.home / name for name in (".config", ".local"))):
            shutil.rmtree(folder, ignore_errors=True)
        self.files.mkdir()
        self._process = self.launch()
        self.person.see(self.landmark)
        self._main_window = self.desktop.arrange(self.window)
        time.sleep(0.5)
        return self

    def focus(self):
        self.desktop.focus(self._main_window)

    def read(self, name):
        """A file's text as it stands, by its path from the home folder; empty if there is none."""
        path = self.home / name
        return path.read_bytes().decode(errors="replace") if path.exists() else ""

    def save(self, name, text=""):
        """Write a file, by its path from the home folder."""
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path
