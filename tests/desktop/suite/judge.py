"""Judges each ring by the task's own steps and the application's own places. It tells the follower nothing."""

from assistant.capture.events import Rect
from tests.desktop.suite.person import is_on
from tests.desktop.suite.sight import Control, Node
from tests.desktop.suite.steps import key_name

_SLACK = 14
"""Pixels by which a ring may stand off its control."""
_LONGEST_LABEL = 420
_LISTS = ("table", "tree table", "tree", "list", "list box", "layered pane")
_WHOLES = ("combo box", "spin button", "button", "list item", "table cell")
"""What counts as one control with the field or switch in it."""
_PAGES = ("document web", "frame", "dialog", "window")


class Judge:
    def __init__(self, sight, steps, done):
        self._sight, self._steps, self._done = sight, steps, done
        self._due = []

    def look(self):
        """Note where the controls are that may come next: the next step's, and those behind steps that need nothing."""
        self._due = []
        for number in range(self._done, len(self._steps)):
            if not self._is_needless(self._steps[number], self._note(number)):
                if not self._due:  # Its menu or dialog has closed, so an earlier step may be asked for again.
                    for earlier in range(number):
                        self._note(earlier)
                break

    @property
    def expected(self):
        places = ", ".join(f"{wanted} at {tuple(place)}" for _, wanted, _, place in self._due)
        return f"{self._steps[self._done]}: {places or 'not on screen'}" if self._steps[self._done :] else "nothing"

    def is_right(self, ring):
        return any(self._marks(ring, wanted, node, place) for _, wanted, node, place in self._due)

    def saw_pointer(self, point):
        for number, wanted, node, place in self._due:
            if _grown(self._sight.place(node) or place if wanted.is_record else place, node).holds(*point):
                step = self._steps[number]
                has_more = step.gesture in ("fill", "write") or (step.gesture == "choose" and wanted is step.target)
                self._done = number + (not has_more)
                return

    def saw_keys(self, text):
        for number, step in enumerate(self._steps[self._done :], self._done):
            if step.gesture in ("fill", "write", "press") and key_name(step.text) == key_name(text):
                self._done = number + 1
                return

    def _note(self, number):
        step = self._steps[number]
        found = [(wanted, self._sight.find(wanted)) for wanted in (step.target, step.second) if wanted]
        if step.gesture == "write":
            found = [(Control(role=node.role), node) for node in self._sight.focused()]
        for wanted, node in found:
            if node and node.role == "label" and not (wanted.is_record or wanted.part):  # GTK 4 names little else.
                node = next((each for each in node.ancestors()[:5] if each.role in ("button", "list item")), node)
            if place := node and self._sight.place(node):
                self._due.append((number, wanted, node, wanted.part(place) if wanted.part else place))
        return found[0][1] if found else None

    def _is_needless(self, step, node):
        if step.gesture == "press":  # The same may be done with the pointer, and a missed key shows in the result.
            return True
        if node is None:
            return False
        if step.state is not None:
            return is_on(node) == step.state
        if step.gesture == "choose":
            chosen = [Node(node.ref, name=self._sight.text(node)), *(e for e in node.walk() if e.has("selected"))]
            return any(each.is_named(step.second.name) for each in chosen)
        return step.gesture == "click" and node.role == "page tab" and node.has("selected")

    def _marks(self, ring, wanted, node, place):
        """The ring lies on the control, or closely round it and its label, or round the list of a record."""
        wholes = [self._sight.place(each) for each in node.ancestors()[:3] if each.role in _WHOLES]
        outlines = [_grown(place, node), *(box for box in wholes if box and box.height < 2 * place.height)]
        is_whole = ring.holds(*place.middle) and any(_encloses(outline, ring) for outline in outlines)
        is_on_it = _encloses(place, ring) and node.role not in _PAGES
        # Of a control at the edge of a page, only the part that shows can be ringed.
        if (self._sight.is_in_view(node) and (is_whole or is_on_it)) or (is_on_it and node.has("showing")):
            return True
        if not wanted.is_record:
            return False
        lists = [each for each in node.ancestors() if each.role in _LISTS][:1]
        lists += [each.parent for each in lists if each.parent.role == "scroll pane"]
        boxes = filter(None, map(self._sight.place, [node] if wanted.part else lists or node.ancestors()[:2]))
        is_over = ring.holds(*place.middle) if self._sight.is_in_view(node) else ring.height > 2 * place.height
        return is_over and any(_encloses(box, ring) for box in boxes)


def _grown(place, node):
    """A page gives a check box's own square as its place, and its label works as well."""
    has_label = node.role in ("check box", "radio button") and place.width < 2 * place.height and node.name
    return place._replace(width=place.width + min(12 * len(node.name) + 20, _LONGEST_LABEL)) if has_label else place


def _encloses(outer, inner):
    outer = Rect(outer.x - _SLACK, outer.y - _SLACK, outer.width + 2 * _SLACK, outer.height + 2 * _SLACK)
    return outer.holds(inner.x, inner.y) and outer.holds(inner.x + inner.width - 1, inner.y + inner.height - 1)
