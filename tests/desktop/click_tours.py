"""Real clicks through mousepad, Writer and Chromium, each with the action that a person would call it."""

import time
from dataclasses import dataclass, field

from assistant.capture.events import EventKind
from tests.desktop.session import wait_until
from tests.desktop.x11 import centre

HELD = {"rest": 0.12, "hold": 0.08}
TAPPED = {"rest": 0.12, "hold": 0}
JUMPED = {"rest": 0, "hold": 0}
"""No hand clicks like this, but a script does."""

SITE = "shop.test"
_BAR = "<nav aria-label=Sections><a href=index.html>Orders</a> <a href=form.html>New order</a></nav>"
_ROWS = "".join(f"<li><a href=order{number}.html>Invoice {number}</a></li>" for number in (1041, 1042, 1043))
PAGES = {
    "index.html": f"<title>Orders</title>{_BAR}<ul aria-label='Open orders'>{_ROWS}</ul>",
    "form.html": f"""<title>New order</title>{_BAR}<p><label>Customer <input></label>
        <label>Code <input type=password></label>
        <p><label><input type=checkbox> Express</label> <label><input type=radio name=pay> Card</label>
        <label><input type=radio name=pay> Cash</label>
        <p><select aria-label=Size><option>Small<option>Large</select> <textarea aria-label=Notes></textarea>
        <p><button onclick="location='index.html'"><b>Place</b> order</button>""",
    **{
        f"order{number}.html": f"""<title>Order</title>{_BAR}
        <p><button onclick="this.style.visibility='hidden'">Approve {number}</button>
        <table aria-label=Items><tr><th>Item<th>Count<tr><td>Spade<td>2</table>"""
        for number in (1041, 1042, 1043)
    },
}


def _menus(app, *names):
    """A click on each menu of a path, and then on its item."""
    for depth, name in enumerate(names, 1):
        role = "menu item" if depth == len(names) else "menu"
        yield name, "menu", f"{app}: {role} {' > '.join(names[:depth])}"


def _in_dialog(app, dialog, role, *names):
    found_as = {"option": "radio", "tab": "page tab"}.get(role, role)
    path = f"{dialog} > tabs" if role == "tab" else dialog
    return [(name, found_as, f"{app}: {role} {path} > {name}") for name in names]


MOUSEPAD = [
    *_menus("Mousepad", "Edit", "Select All"),
    *_menus("Mousepad", "View", "Line Numbers"),
    *_menus("Mousepad", "View", "Color Scheme", "Cobalt"),
    *_menus("Mousepad", "View", "Color Scheme", "None"),
    *_menus("Mousepad", "Document", "Word Wrap"),
    *_menus("Mousepad", "Document", "Line Ending", "Unix (LF)"),
    *_menus("Mousepad", "Search", "Find and Replace"),
    *_in_dialog("Mousepad", "Find and Replace", "check box", "Match case", "Match whole word", "Regular expression"),
    *_in_dialog("Mousepad", "Find and Replace", "button", "Close"),
    *_menus("Mousepad", "Search", "Go to"),
    *_in_dialog("Mousepad", "Go To", "button", "Cancel"),
    *_menus("Mousepad", "File", "Save As"),
    *_in_dialog("Mousepad", "Save As", "button", "Cancel"),
    *_menus("Mousepad", "Edit", "Move", "Line Up"),
    *_menus("Mousepad", "Edit", "Increase Indent"),
    *_menus("Mousepad", "View", "Statusbar"),
]
WRITER = [
    *[
        (name, "button", f"Writer: button {name}")
        for name in ("Bold", "Italic", "Center", "Right", "Left", "Superscript")
    ],
    *_menus("Writer", "Edit", "Select All"),
    *_menus("Writer", "Format", "Text", "Strikethrough"),
    *_menus("Writer", "File", "Export As", "Export as PDF"),
    *_in_dialog("Writer", "PDF Options", "option", "Lossless compression"),
    *_in_dialog("Writer", "PDF Options", "check box", "Export placeholders"),
    *_in_dialog("Writer", "PDF Options", "tab", "Initial View", "General"),
    *_in_dialog("Writer", "PDF Options", "button", "Cancel"),
    *_menus("Writer", "Table", "Insert Table"),
    *_in_dialog("Writer", "Insert Table", "button", "Cancel"),
    *_menus("Writer", "Tools", "Word Count"),
    *_in_dialog("Writer", "Word Count", "button", "Close"),
    *_menus("Writer", "File", "Properties"),
    *_in_dialog("Writer", "Properties of", "tab", "Description"),
    *_in_dialog("Writer", "Properties of", "button", "Cancel"),
    *_menus("Writer", "Insert", "Page Break"),
    *_menus("Writer", "Styles", "Heading 1"),
    ("Justified", "button", "Writer: button Justified"),
]
_ORDERS = ("Orders", "link", f"{SITE}: link Sections > Orders")
_FORM = [
    ("New order", "link", f"{SITE}: link Sections > New order"),
    ("Customer", "entry", f"{SITE}: field Customer"),
    ("Code", "password", f"{SITE}: field Code"),
    ("Express", "check box", f"{SITE}: check box Express"),
    ("Cash", "radio", f"{SITE}: option Cash"),
    ("Size", "combo box", f"{SITE}: choice Size"),
    ("Large", "menu item", f"{SITE}: row Size > Large"),
    ("Notes", "entry", f"{SITE}: field Notes"),
    ("Place order", "button", f"{SITE}: button Place order"),
]


def _order(number, leaving):
    return [
        (f"Invoice {number}", "link", f"{SITE}: link Open orders > Invoice {number}"),
        (f"Approve {number}", "button", f"{SITE}: button Approve {number}"),
        ("Spade", "cell", f"{SITE}: row Items > Spade"),
        leaving,
    ]


CHROMIUM = [
    *_order(1041, _ORDERS),
    *_FORM,
    *_order(1042, ("Back", "button", "Chromium: button Back")),
    *_order(1043, _ORDERS),
    *_FORM,
    *_order(1042, _ORDERS),
    ("Chromium", "button", "Chromium: button Chromium"),
    ("Find and edit", "menu", "Chromium: menu item Find and edit"),
    ("Find… Ctrl+F", "menu item", "Chromium: menu item Find and edit > Find"),
]
TOURS = {"mousepad": MOUSEPAD, "Writer": WRITER, "chromium": CHROMIUM}


@dataclass
class Score:
    clicks: int = 0
    missed: list = field(default_factory=list)
    wrong: list = field(default_factory=list)
    delays: list = field(default_factory=list)
    """Seconds from each press until its action reached this process."""

    @property
    def right(self):
        return self.clicks - len(self.missed) - len(self.wrong)


def start(desktop, app):
    if app == "chromium":
        return desktop.start_chromium(desktop.serve(PAGES, SITE))
    return desktop.start_writer() if app == "Writer" else desktop.start_mousepad()


def take_tour(desktop, listening, app, manner, score, steps=None):
    """The application must be in front."""
    clicks = []
    if app == "Writer":
        desktop.xdotool("mousemove", 640, 500)  # Or the places that it gives are too high.
    for name, role, expected in steps or TOURS[app]:
        place = _steady_place(desktop, app, name, role)
        began = time.time()
        desktop.click_at(*centre(place), **manner)
        clicks.append((began, time.time(), expected))
    listening.catch_up()
    for began, ended, expected in clicks:
        heard = [event for event in listening.events(EventKind.CLICK) if began <= event.time <= ended + 0.005]
        score.clicks += 1
        if not heard:
            score.missed.append(expected)
        elif [(event.legacy or event.action).canonical for event in heard] != [expected]:
            score.wrong.append((expected, [event.action.canonical for event in heard]))
        else:
            score.delays.append(listening.arrivals[id(heard[0])] - heard[0].time)


def _steady_place(desktop, app, name, role):
    """A dialog is laid out and placed a moment after its controls say that they show."""

    def look():
        first = desktop.shows(app, name, role)
        time.sleep(0.04)
        return first if first == desktop.shows(app, name, role) else None

    return wait_until(look, f"{name!r} in {app}")
