"""Somebody who does not know the task, and does what the card and the ring say."""

import re

from tests.desktop.suite.person import margin, spot
from tests.desktop.suite.steps import key_name

_CLICKS = r"Click|Open|Choose|Select|Follow|Tick|Clear|Adjust|(Right|Double)-click|(Ctrl|Shift)\+click"
_WITHOUT_POINTER = ("Press ", "Type your text", "Scroll ", "Switch to ")


class Lost(Exception):
    """The card and the ring are not enough to go on."""


def needs_pointer(view):
    return not view.instruction.startswith(_WITHOUT_POINTER)


class Follower:
    def __init__(self, application, overlay, values, records, witness):
        """`values` are the texts to type and `records` the files or rows wanted, each in order. That is all it knows.

        `witness` is told of each input, and is never asked anything.
        """
        self._application, self._person, self._sight = application, application.person, application.sight
        self._overlay, self._witness = overlay, witness
        self._values, self._records = list(values), list(records)
        self._may_pick, self._menu_entry = False, None

    def obey(self, view):
        words, self._may_pick = view.instruction, any(" that you need" in line for line in view.lines)
        if keys := re.fullmatch(r"Press (\S+)", words):
            self._person.press(key_name(keys[1]))
            self._witness.saw_keys(keys[1])
        elif scroll := re.match(r"Scroll (up|down|left|right)", words):
            self._person.scroll(margin(view.area or self._application.window), scroll[1])
        elif words.startswith("Switch to "):
            self._application.focus()
        elif words.startswith("Type "):
            self._type(view)
        elif words.startswith("Drag "):
            source, _, destination = words.rpartition(" to ")
            end, start = self._point(view.drop, destination), self._point(view.ring, source)
            self._person.drag(start, end)
            self._witness.saw_pointer(start)
        elif manner := re.match(_CLICKS, words):
            gesture = f"{manner[1].lower()}-click" if manner[1] else "click"
            self._click(self._point(view.ring, words), gesture, (manner[2] or "").lower())
        else:
            raise Lost(f"does not understand “{words}”")

    def _click(self, point, *manner):
        if self._overlay.covers(point):
            raise Lost("the card covers the control")
        self._witness.saw_pointer(point)
        self._person.click(point, *manner)

    def _type(self, view):
        if not self._values:
            raise Lost("has nothing more to type")
        if is_field := needs_pointer(view):
            # Where the text is. The middle of a number's box may be the line before its buttons.
            text = view.ring and view.ring._replace(width=view.ring.width * 2 // 3)
            self._click(self._point(text, view.instruction))
        self._person.write(self._values[0], over=is_field)
        self._witness.saw_keys(self._values.pop(0))

    def _point(self, ring, words):
        """The ring's middle, or the wanted record in it. With no ring, the one control that has the card's name."""
        point, names = None, re.findall("^(?:[^ “]+ (?:the |in |cell )?)?“(.*?)”", words)
        if " that you need" in words or self._may_pick:
            point = self._record(ring)
        elif not ring and words.endswith((" in the text", " of the page")):
            point = self._application.window.middle
        elif not ring and names and len(found := self._sight.named(names[0])) == 1:
            point = self._sight.place(found[0]).middle
        if not (point := point or (ring and ring.middle)):
            raise Lost(f"cannot tell where to “{words}”")
        self._forget_record_at(point)
        before, self._menu_entry = self._menu_entry, ring if words.startswith("Choose ") else None
        if before and ring and words.startswith("Choose ") and not before.holds(point[0], before.y):
            self._person.desktop.move(point[0], before.middle[1])  # Sideways into a submenu, as `Person.aim` does.
        self._person.reach(point)
        return point

    def _record(self, ring):
        for wanted in self._records:
            if node := self._sight.find(wanted):
                x, y = spot(self._sight.place(node), wanted)
                if not ring or ring.holds(x, y if self._sight.is_in_view(node) else ring.middle[1]):
                    return self._person.aim(wanted)
        return None

    def _forget_record_at(self, point):
        for wanted in self._records[:1]:
            if place := (node := self._sight.find(wanted)) and self._sight.place(node):
                self._records = self._records[(wanted.part(place) if wanted.part else place).holds(*point) :]
