"""A simulated desktop, which the faked Windows and the faked macOS each show in their own terms.

It is modelled on the vendors' documentation, so it tests the back ends' logic and not the systems' behaviour.
"""

import itertools
import queue
import threading
from dataclasses import dataclass, field

from assistant.capture.actions import Action, Role
from assistant.capture.events import Rect
from tests.contract.hearing import PATIENCE, CaptureThreads, Hearing

MAIL, CHROME, NOTES, FILES, SETTINGS, SAFARI, FORETASK = range(11, 18)
"""The programs' process ids."""
SECRET = "what was entered"
LINE = 20
_numbers = itertools.count(100)


@dataclass(eq=False)
class Control:
    role: str
    name: str = ""
    children: tuple = ()
    opens: "Control | None" = None
    address: str = ""
    place: Rect | None = None
    parent: "Control | None" = None
    opener: "Control | None" = None
    process: int = 0
    is_private: bool = False
    scrolled: int = 0
    is_on: bool = False
    entry: str = ""
    keys: str = ""
    class_name: str = ""
    facts: dict = field(default_factory=dict)
    """In the system's own words, where it comes from `trees`."""
    is_open: bool = False
    number: int = field(default_factory=_numbers.__next__)

    def lay_out(self, x, y, width, process):
        """Children go one below another, or side by side in a bar. Returns the height."""
        self.process, height = process, LINE * (self.role in ("window", "dialog") or not self.children)
        inset = int(self.facts.get("inset", 0))
        is_holding_rows = self.role == "branch" and "across" not in self.facts
        height = LINE if is_holding_rows else height
        for index, child in enumerate(self.children):
            child.parent = self
            if self.role == "bar":
                height = child.lay_out(x + 80 * index, y, 80, process)
            elif "across" in self.facts:
                share = (width - inset) // len(self.children)
                height = max(height, child.lay_out(x + inset + share * index, y, share, process))
            else:
                height += child.lay_out(x, y + height, width, process)
        height += LINE * int(self.facts.get("blank", 0))
        self.place = Rect(x, y, width, LINE if is_holding_rows else height)
        return height

    def all(self):
        yield self
        for child in self.children:
            yield from child.all()

    def at(self, x, y):
        return [each for each in self.all() if each.place.holds(x, y)][-1]

    @property
    def worked(self):
        """What a click on it works: plain text and icons belong to their control."""
        return self.parent.worked if self.role == "text" and self.parent.opens else self

    @property
    def top(self):
        return self.parent.top if self.parent else self


def control(role, name="", *children, **details):
    return Control(role, name, children, **details)


def entry(name, *items, keys=""):
    return control("entry", name, keys=keys, opens=control("menu", "", *items) if items else None)


def mail():
    bar = control("bar", "", entry("File", entry("Quit")), entry("Tools", entry("Out of office")))
    buttons = [control("button", name) for name in ("New message", "Reply", "Use weekly template", "Suggest a reply")]
    rows = [control("row", "", control("text", name)) for name in ("Lunch", "Invoice 1043", "Minutes")]
    fields = [control("field", "Subject"), control("check box", "Send automatic replies")]
    return control(
        "window", "Practice Mail", bar, control("box", "", *buttons), control("list", "Messages", *rows), *fields
    )


def notes():
    bar = control("bar", "", entry("File", entry("Save as", keys="S"), entry("Open recent", entry("My tax return"))))
    options = control("dialog", "Export options", control("check box", "Open it afterwards"), control("button", "Done"))
    export = control("button", "Export", opens=options)
    tabs = control("tabs", "", control("tab", "General"), control("button", "Apply"))
    fields = [control("lines", "Body"), control("password", "Key")]
    font = control("choice", "Font", opens=control("menu", "", entry("Serif"), entry("Sans")))
    sheet = control("document", "", control("list", "Budget", control("cell", "A1"), control("cell", "A2")))
    return control("window", "Diary - Notes", bar, export, tabs, *fields, font, sheet)


def browser(address, is_private=False):
    form = control(
        "form", "Orders", control("link", "Invoice 7"), control("field", "Search"), control("password", "Key")
    )
    size = control("choice", "Size", opens=control("menu", "", entry("Extra large"), entry("Small")))
    page = control("page", "Shop", control("text", "Welcome to the shop"), form, size, address=address)
    return control(
        "window", "Shop - Google Chrome", control("button", "Reload"), control("view", "", page), is_private=is_private
    )


class Loop:
    """A thread's queue of work, as a message loop or a run loop is."""

    def __init__(self):
        self._work = queue.SimpleQueue()

    def call(self, function, *arguments):
        done = threading.Event()
        self._work.put(lambda: (function(*arguments), done.set()))
        assert done.wait(PATIENCE)

    def post(self, function):
        self._work.put(function)

    def run_one(self):
        self._work.get()()


class SimulatedDesktop:
    """Subclasses fake the system, and provide `backend`, `_pointer`, `_key` and `_announce`."""

    reads_states = True

    def __init__(self, cleanup):
        self.windows = []
        """From the front."""
        self.focus = None
        self.layout = "us"
        self.frozen = set()
        self.asked = []
        """The process of every question put to an application."""
        self._cleanup = cleanup
        self._capture = None
        self.open(mail(), MAIL)

    def listen(self, *apps, **policy):
        self._capture = CaptureThreads(self.backend(), {FORETASK})
        self._cleanup.callback(self._capture.stop)
        return Hearing(self._capture, *apps, **policy)

    @property
    def front(self):
        return next(window for window in self.windows if window.role not in ("menu", "card"))

    def open(self, window, process, x=-900, y=100, width=600):
        """By default on a screen to the left of the main one."""
        window.lay_out(x, y, width, process)
        self.windows.insert(0, window)
        self.focus = self.focus if window.role in ("menu", "card") else window
        self.announce_change()
        return window

    def find(self, canonical):
        name = canonical
        if action := Action.parse(canonical):
            name = action.value if action.role is Role.CHOICE and action.value else action.name
        return next(each for top in self._tops() for each in top.all() if name in (each.name, each.facts.get("tag")))

    def _tops(self):
        return self.windows

    def window_at(self, x, y):
        return next((window for window in self.windows if window.place.holds(x, y)), None)

    def click(self, canonical, **manner):
        self.click_at(*self.find(canonical).place.middle, **manner)

    def click_at(self, x, y, down="down", holding=()):
        hit = self.control_at(x, y).worked
        self._pointer("move", x, y)
        self._pointer(down, x, y, holding)
        self._capture.catch_up()
        self._pointer("up", x, y)
        self._capture.catch_up()
        self.focus = self.focus if hit.role == "entry" else hit
        hit.is_on = hit.role == "check box" and not hit.is_on
        if hit.facts.get("type") == "AXDisclosureTriangle":
            hit.parent.parent.is_open ^= True
        if hit.top.opener and hit.top.opener.role == "choice":
            hit.top.opener.entry = hit.name
        if hit.opens:
            left, top, width, height = hit.place
            hit.opens.opener = hit
            if hit.opens.role == "dialog":
                self.open(hit.opens, hit.process, left + 100, hit.top.place.y + LINE, width - 200)
            else:
                corner = (left + width, top) if hit.top.role == "menu" else (left, top + height)
                self.open(hit.opens, hit.process, *corner, 150)
        else:
            self.windows = [window for window in self.windows if window.role not in ("menu", "dialog")]
            self.announce_change()

    def drag(self, source, destination):
        start, end = self.find(source).place.middle, self.find(destination).place.middle
        for what, point in (("move", start), ("down", start), ("move", end), ("up", end)):
            self._pointer(what, *point)
            self._capture.catch_up()

    def control_at(self, x, y):
        return self.window_at(x, y).at(x, y)

    def scroll(self, name):
        self._pointer("wheel", *self.find(name).place[:2])
        self._capture.catch_up()

    def press(self, keys):
        """Such as "Ctrl+Shift+S". The key is named by its place on a US keyboard."""
        *modifiers, key = keys.lower().split("+")
        self._key(key, set(modifiers))
        self._capture.catch_up()

    def type(self, text):
        for character in text:
            self.press(character)

    def announce_change(self):
        if self._capture:
            self._announce()
            self._capture.catch_up()
