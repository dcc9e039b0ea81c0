"""A snapshot of a window with its menus and dialogs, in which all that may not be recorded is blank."""

import io
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

from PIL import Image

from assistant.capture.backend import Ancestors, Kind, Unanswered, Window
from assistant.capture.events import Picture, Rect
from assistant.capture.naming import applications
from assistant.capture.observe import privacy
from assistant.capture.observe.filtered_screen import FilteredScreen, Target
from assistant.capture.pictures.camera import Camera, StackedWindow

LONGEST_SIDE = 1600
MOST_BYTES = 400 << 10
BLANK = (160, 164, 176)
_MARGIN = 4
"""Pixels blanked round a field, whose place may be a little off."""
_MAY_BE_PRIVATE = {Kind.PASSWORD, Kind.FIELD, Kind.PAGE}


class Pane(NamedTuple):
    """One window, and what may be shown of it."""

    window: Window
    shown: Rect
    blanks: tuple[Rect, ...]
    private: tuple[Ancestors, ...]
    """The elements at `blanks`."""


@dataclass(frozen=True)
class Scene:
    """What lies where. It is surveyed before the pixels are read, and must still hold afterwards."""

    layers: list[StackedWindow]
    panes: dict[Hashable, Pane]
    left_out: frozenset[Hashable]
    """Foretask's own windows and the application's tooltips, which need no blank if they can be seen beneath."""
    whole: Target
    page: Ancestors | None


@dataclass(frozen=True)
class Snapshot:
    time: float
    image: Image.Image
    place: Rect
    """Of the image on the desktop."""
    scene: Scene

    def picture(self, time: float, control: Rect | None) -> Picture:
        """A PNG of at most MOST_BYTES, with the control's place in its own pixels."""
        image = self.image
        while True:
            encoded = io.BytesIO()
            image.quantize(256, Image.Quantize.FASTOCTREE).save(encoded, "PNG")
            if encoded.tell() <= MOST_BYTES:
                break
            image = image.resize((image.width * 3 // 4, image.height * 3 // 4))
        within = control and overlap(control, self.place)
        scale = image.width / self.place.width
        place = Rect(*(round(value * scale) for value in _from(self.place, within))) if within else None
        return Picture(time, encoded.getvalue(), place)


def survey(filtered: FilteredScreen, camera: Camera, window: Window, passwords: set[Hashable]) -> Scene | None:
    """None if the window, or the site in it, may not be recorded.

    `passwords` gathers the password fields seen so far: one that is told to show its text becomes an ordinary field.
    """
    screen, layers = filtered.screen, camera.layers()
    windows = list(screen.windows())
    family = [each for each in windows if each.main == window.main and each.process == window.process]
    whole = filtered.enter(next((each for each in family if not each.is_transient), None))
    if whole is None:
        return None
    page = screen.page(whole.window) if applications.is_browser(whole.app) else None
    if applications.is_browser(whole.app) and not filtered.narrow(whole, page):
        return None
    panes = {each.handle: pane for each in family if (pane := _pane(filtered, each, page, passwords))}
    own = frozenset(each.handle for each in windows if filtered.consent.is_own(each))
    # The teaching bar is unmanaged, so it is a layer but no listed window.
    own = own.union(
        *(each.handles for each in layers if filtered.consent.is_own(replace(window, process=each.process)))
    )
    listed = {each.handle for each in windows}
    tooltips = [each.handles for each in layers if each.process == window.process and listed.isdisjoint(each.handles)]
    return Scene(layers, panes, own.union(*tooltips), whole, page) if whole.window.handle in panes else None


def _pane(filtered: FilteredScreen, window: Window, page: Ancestors | None, passwords: set[Hashable]) -> Pane | None:
    screen, whole = filtered.screen, filtered.enter(window)
    if whole is None or window.place is None:
        return None
    shown: Rect | None = window.place
    if page and window.is_transient:
        # A browser's own menus, suggestions and dialogs name other sites, and offer passwords.
        entry = next(screen.search(window, {Kind.MENU_ITEM, Kind.ROW, Kind.OPTION}, lambda _: True), None)
        if not (entry and privacy.is_in_site(entry) and filtered.narrow(whole, entry)):
            return None
    elif page:
        shown = screen.place(window, page)  # So do its tabs and bookmarks.
    found = list(screen.search(window, _MAY_BE_PRIVATE, lambda _: True))
    passwords.update(each[-1].handle for each in found if privacy.holds_secret(each))
    private = tuple(each for each in found if each[-1].handle in passwords or _is_elsewhere(filtered, whole, each))
    return Pane(window, shown, _places(filtered, window, private), private) if shown else None


def _is_elsewhere(filtered: FilteredScreen, whole: Target, element: Ancestors) -> bool:
    return element[-1].kind is Kind.PAGE and filtered.narrow(whole, element) is None


def _places(filtered: FilteredScreen, window: Window, elements: Iterable[Ancestors]) -> tuple[Rect, ...]:
    places = [filtered.screen.place(window, each) for each in elements]
    if None in places:
        raise Unanswered
    return tuple(filter(None, places))


def still_holds(scene: Scene, filtered: FilteredScreen, camera: Camera) -> bool:
    """Far quicker than another survey."""
    window = scene.whole.window
    return (
        camera.layers() == scene.layers
        and filtered.enter(window) == scene.whole
        and (scene.page is None or filtered.screen.page(window) == scene.page)
        and all(_places(filtered, pane.window, pane.private) == pane.blanks for pane in scene.panes.values())
    )


def expose(scene: Scene, camera: Camera, time: float) -> Snapshot:
    """Lay the windows over one another from the back. Whatever else lies on them is blank."""
    pixels = {handle: camera.grab(pane.window) for handle, pane in scene.panes.items()}
    place = _bounds([part for handle, (_, at) in pixels.items() if (part := overlap(at, scene.panes[handle].shown))])
    canvas = Image.new("RGB", (place.width, place.height), BLANK)
    left_out = scene.left_out if camera.sees_beneath() else frozenset()
    for layer in scene.layers:
        panes = [scene.panes[handle] for handle in layer.handles & scene.panes.keys()]
        if not panes and left_out.isdisjoint(layer.handles):
            canvas.paste(BLANK, _corners(_from(place, layer.place)))
        for pane in panes:
            image, at = pixels[pane.window.handle]
            if part := overlap(at, pane.shown):
                if pane.window.is_transient and image.mode == "RGB":
                    canvas.paste(BLANK, _corners(_from(place, part), 1))  # In place of its frame.
                image = image.crop(_corners(_from(at, part)))
                canvas.paste(image, _from(place, part)[:2], image if image.mode == "RGBA" else None)
            for blank in pane.blanks:
                canvas.paste(BLANK, _corners(_from(place, blank), _MARGIN))
    canvas.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    return Snapshot(time, canvas, place, replace(scene, layers=[]))


def overlap(one: Rect, other: Rect) -> Rect | None:
    x, y = max(one.x, other.x), max(one.y, other.y)
    width = min(one.x + one.width, other.x + other.width) - x
    height = min(one.y + one.height, other.y + other.height) - y
    return Rect(x, y, width, height) if min(width, height) > 0 else None


def _bounds(places: list[Rect]) -> Rect:
    if not places:
        raise Unanswered
    lefts, tops, rights, bottoms = zip(*map(_corners, places), strict=True)
    return Rect(min(lefts), min(tops), max(rights) - min(lefts), max(bottoms) - min(tops))


def _from(origin: Rect, place: Rect) -> Rect:
    return place._replace(x=place.x - origin.x, y=place.y - origin.y)


def _corners(place: Rect, margin: int = 0) -> tuple[int, int, int, int]:
    return place.x - margin, place.y - margin, place.x + place.width + margin, place.y + place.height + margin
