"""Somebody who knows the application, and does a task's steps with real input."""

import time

from tests.desktop.session import PATIENCE, wait_until

_REST, _HOLD, _PAUSE = 0.25, 0.09, 0.35
"""Seconds before a press, with the button down, and after a step: the pace of a practised user."""
_MOST_NOTCHES = 60


class Person:
    def __init__(self, desktop, sight):
        self.desktop, self.sight = desktop, sight
        self.acted_at = 0.0
        """When the latest input ended, on the monotonic clock."""
        self.make_way = lambda point: None
        """Moves aside what covers that point."""
        self._clicked = (0, 0)

    def do(self, *steps):
        for step in steps:
            match step.gesture:
                case "press":
                    self.press(*step.text.split())
                case "write":
                    self.write(step.text)
                case "fill":
                    self.click(self.aim(step.target))
                    self.write(step.text, over=True)
                case "choose":
                    self.click(self.aim(step.target))
                    self.click(self.aim(step.second))
                case "drag":
                    end = self.aim(step.second)
                    self.drag(self.aim(step.target), end)
                case _ if step.state is None:
                    self.click(self.aim(step.target), step.gesture, step.text)
                case _ if is_on(self.see(step.target)) != step.state:
                    self.click(self.aim(step.second or step.target))

    def see(self, wanted):
        return wait_until(lambda: self.sight.find(wanted) or time.sleep(0.2), str(wanted))

    def aim(self, wanted):
        """Bring the control into view and the pointer onto it, and return the point once the control holds still."""
        deadline, node, aimed, notches = time.monotonic() + PATIENCE, self.see(wanted), None, 0
        while time.monotonic() < deadline and notches < _MOST_NOTCHES:
            if not (place := self.sight.place(node)):
                node = self.see(wanted)
            elif not self.sight.is_in_view(node):
                notches += 1
                self.scroll_towards(node, place)
                node = self.see(wanted) if notches % 10 == 0 else node
            elif (point := spot(place, wanted)) != aimed:
                self.make_way(point)
                if aimed is None and sum("menu" in each.role for each in node.ancestors()) > 4:
                    # A hand enters a submenu sideways. A jump into one that covers its parent may close it.
                    self.desktop.move(point[0], self._clicked[1])
                self.reach(aimed := point)
            else:
                return point
        raise TimeoutError(f"Could not bring {wanted} into view")

    def reach(self, point):
        """A hand arrives in several moves. After a lone jump, Qt closes the submenu under the pointer."""
        for short in (4, 2, 0):
            self.desktop.move(point[0] - short, point[1])
        time.sleep(_REST)

    def scroll_towards(self, node, place):
        """Try the outermost view first, and stop at the first that moves the control."""
        for view in reversed(self.sight.viewports(node)):
            if not view.holds(*place.middle):
                self.scroll(margin(view), "down" if place.y > view.middle[1] else "up")
                if self.sight.place(node) != place:
                    return
        time.sleep(_REST)

    def scroll(self, point, direction):
        self.desktop.move(*point)
        self.desktop.scroll(direction, 2)
        self._acted()

    def click(self, point, gesture="click", holding=""):
        button, times = (3 if gesture == "right-click" else 1), (2 if gesture == "double-click" else 1)
        self._clicked = point
        self.desktop.click_at(*point, button=button, rest=0, hold=_HOLD, times=times, holding=holding)
        self._acted()

    def drag(self, start, end):
        self.desktop.drag(start, end)
        self._acted()

    def press(self, *keys):
        for key in keys:
            time.sleep(_REST)
            self.desktop.key(key)
            self._acted()

    def write(self, text, over=False):
        if over and self.sight.has_text_to_replace():
            self.press("ctrl+a")
        time.sleep(_REST)
        self.desktop.type(text)
        self._acted()

    def _acted(self):
        self.acted_at = time.monotonic()
        time.sleep(_PAUSE)


def is_on(node):
    return node.has("checked") or node.has("pressed")


def margin(view):
    """Where the wheel turns this view, and no list or field within it."""
    return view.x + view.width - 22, view.middle[1]


def spot(place, wanted):
    place = wanted.part(place) if wanted.part else place
    return place.x + int(place.width * wanted.spot[0]), place.y + int(place.height * wanted.spot[1])
