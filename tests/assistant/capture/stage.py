"""A hand-made screen, and the real observer watching it."""

from assistant.capture.backend import Control, Kind, Unanswered, Window
from assistant.capture.events import Event, Policy, Rect
from assistant.capture.naming.applications import everyday_name
from assistant.capture.observe.filtered_screen import FilteredScreen
from assistant.capture.observe.observer import Observer
from assistant.capture.observe.prefetcher import Prefetcher
from assistant.capture.observe.privacy import Consent
from assistant.capture.observe.teaching import Describer
from assistant.capture.process.inbox import Inbox
from assistant.capture.signals import Changed, Key, Modifier, Moved, Pressed, Released

OWN_PROCESS = 1


def ancestors(*parts):
    """From such as "MENU File" and "PAGE https://example.org"."""
    nodes = []
    for part in parts:
        kind, _, name = part.partition(" ")
        nodes.append(Control(Kind[kind], "", part, name) if kind == "PAGE" else Control(Kind[kind], name, part))
    return tuple(nodes)


class Stage:
    """Controls lie in a row, each ten pixels wide. Time passes only when a test says so."""

    def __init__(self, *apps, sites=()):
        self.now = 1000.0
        self.reports = []
        self.asked = set()
        self.frozen = set()
        self.focused = None
        self._windows = []
        self.inbox = Inbox()
        self.prefetcher = Prefetcher(self.inbox)
        self.describer = Describer(self.reports.append)
        filtered = FilteredScreen(self, Consent(Policy(apps, sites), {OWN_PROCESS}))
        self.observer = Observer(filtered, self.inbox, self.prefetcher, self.describer, lambda: self.now)

    @property
    def names(self):
        return [report.action.canonical for report in self.reports if isinstance(report, Event)]

    def open(self, program, *controls, title=None, over=None, is_popup=False, process=2, is_modal=False):
        handle, title = object(), f"Notes - {everyday_name(program)}" if title is None else title
        window = Window(
            handle, over.main if over else handle, process, program, Rect(0, 0, 1000, 10), is_popup, is_modal
        )
        self._windows.insert(0, (window, title, controls))
        self.inbox.post(Changed())
        return window

    def close(self):
        del self._windows[0]
        self.inbox.post(Changed())

    def retitle(self, title):
        window, _, controls = self._windows[0]
        self._windows[0] = (window, title, controls)

    def focus_on(self, control):
        self.focused = control
        self.inbox.post(Changed())

    def run(self, seconds=0.1):
        while (item := self.inbox.take(0)) is not None:
            self.observer.observe(item)
        self.now += seconds
        self.observer.settle()
        while self.describer.is_busy:
            self.describer.work_next(lambda: self)

    def move(self, index):
        self.inbox.post(Moved(self.now, 10 * index + 5, 5))

    def tap(self, index):
        """Only posts: the application may react before `run` lets the observer look."""
        self.now += 0.01
        self.inbox.post(Pressed(self.now, 10 * index + 5, 5))
        self.inbox.post(Released(self.now, 10 * index + 5, 5))

    def click(self, index):
        self.move(index)
        self.run()
        self.tap(index)
        self.run()

    def press(self, *symbols, modifiers=Modifier.NONE):
        for symbol in symbols:
            self.inbox.post(Key(self.now, symbol, modifiers))
            self.run(0.05)

    def active_window(self):
        return next((window for window in self.windows() if not window.is_popup), None)

    def window_at(self, x, y):
        return next(self.windows(), None)

    def popups(self):
        return (window for window in self.windows() if window.is_popup)

    def windows(self):
        return (window for window, _, _ in self._windows)

    def title(self, window):
        return self._ask(window)[0]

    def control_at(self, window, x, y):
        controls = self._ask(window)[1]
        return controls[x // 10] if x // 10 < len(controls) else ()

    def focus(self, window):
        self._ask(window)
        return self.focused

    def search(self, window, kinds, wanted, scrolled=False):
        return [control for control in self._ask(window)[1] if control[-1].kind in kinds and wanted(control[-1].name)]

    def ancestors(self, window, handle):
        return next((control for control in self._ask(window)[1] if control[-1].handle == handle), None)

    def node(self, handle):
        raise Unanswered

    def place(self, window, control):
        controls = self._ask(window)[1]
        return Rect(10 * controls.index(control), 0, 10, 10) if control in controls else window.place

    def page(self, window):
        return next((control[:1] for control in self._ask(window)[1] if control[0].kind is Kind.PAGE), None)

    def _ask(self, window):
        self.asked.add(window.program)
        for each, title, controls in self._windows:
            if each == window and window.program not in self.frozen:
                return title, controls
        raise Unanswered
