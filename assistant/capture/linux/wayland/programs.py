"""Names the programs that have windows, and tells the helper which of them it may report on."""

import contextlib
import threading
from collections.abc import Callable, Collection, Sequence

from assistant.capture.backend import Unanswered, Window
from assistant.capture.linux.atspi.bus import Bus, Ref, attribute
from assistant.capture.linux.atspi.screen import processes_on
from assistant.capture.linux.wayland.windows import Program
from assistant.capture.naming import applications
from assistant.capture.observe.privacy import Consent

_TIMEOUT = 0.5
_STARTING_SECONDS = 8
_RETRY_SECONDS = (0.2, 0.5, 1.0, 2.0, 5.0)
"""A program may show its window before it joins the accessibility bus."""


class Programs:
    """Works on a thread of its own, so that no click waits for a new program's name."""

    def __init__(self, consent: Consent) -> None:
        self._consent = consent
        self._labels: Sequence[str] | None = None
        self._chosen: dict[str, Program] = {}
        self._bus_names: dict[int, str] = {}
        self._has_news = threading.Event()
        self._has_chosen = threading.Event()
        self._is_stopped = False

    def start(self, choose: Callable[[Collection[str]], None]) -> bool:
        """Returns once the helper has been told the first choice; False if it has stayed silent."""
        threading.Thread(target=self._run, args=(Bus(_TIMEOUT), choose), daemon=True).start()
        return self._has_chosen.wait(_STARTING_SECONDS)

    def stop(self) -> None:
        self._is_stopped = True
        self._has_news.set()

    def adopt(self, consent: Consent) -> None:
        self._consent = consent
        self._has_news.set()

    def note(self, labels: Sequence[str]) -> None:
        self._labels = labels
        self._has_news.set()

    def named(self, label: str | None) -> Program | None:
        """None unless it was chosen, or is Foretask."""
        return self._chosen.get(label or "")

    def _run(self, bus: Bus, choose: Callable[[Collection[str]], None]) -> None:
        pauses: list[float] = []
        while True:
            pauses = list(_RETRY_SECONDS) if self._has_news.wait(pauses[0] if pauses else None) else pauses[1:]
            self._has_news.clear()
            if self._is_stopped:
                return bus.close()
            has_heard = self._labels is not None
            labels = {label: label.split(" ", 2) for label in self._labels or ()}
            if self._find_bus_names(bus, {int(process) for process, kind, _ in labels.values() if kind == "main"}):
                pauses = []
            if (chosen := self._select(labels)) != self._chosen:
                self._chosen = chosen
                choose(chosen)
            if has_heard:
                self._has_chosen.set()

    def _find_bus_names(self, bus: Bus, processes: set[int]) -> bool:
        """Whether all of them have one now."""
        names = self._bus_names = {process: name for process, name in self._bus_names.items() if process in processes}
        roots: dict[Ref, int] = {}
        with contextlib.suppress(Unanswered):
            roots = processes_on(bus, {}) if processes - names.keys() else {}
        wanted = {root: process for root, process in roots.items() if process in processes - names.keys()}
        for root, process in wanted.items():
            with contextlib.suppress(Unanswered):
                # On GNOME a Qt program also registers an empty root, through its GTK theme.
                if bus.ask(attribute(root, "Accessible.ChildCount")):
                    names[process] = bus.ask(attribute(root, "Accessible.Name"))
        return processes <= names.keys()

    def _select(self, labels: dict[str, list[str]]) -> dict[str, Program]:
        chosen: dict[str, Program] = {}
        consent = self._consent
        # Main windows come first, since a pop-up that names no parent goes by its process.
        for label, (number, kind, window_class) in sorted(labels.items(), key=lambda item: item[1][1]):
            process = int(number)
            window = Window(0, 0, process, program_name(window_class, self._bus_names.get(process, "")))
            is_of_chosen = kind == "popup" and any(each.process == process for each in chosen.values())
            if is_of_chosen or consent.app_of(window) or consent.is_own(window):
                chosen[label] = Program(process, window.program, consent.is_own(window))
        return chosen


def program_name(window_class: str, bus_name: str) -> str:
    """A program's name on the accessibility bus is the class that it has under X11; its Wayland class may be another.

    The class is kept where it says more: which part of LibreOffice, which browser, or that it keeps secrets.
    """
    app = applications.everyday_name(window_class)
    says_more = bus_name == "soffice" or applications.is_browser(app) or applications.is_never_recorded(app)
    return window_class if says_more or not bus_name else bus_name
