"""Where controls are under Wayland. An application counts from its window's corner, which only the helper knows."""

from collections.abc import Callable, Collection

from assistant.capture.backend import Kind, Unanswered, Window
from assistant.capture.events import Rect
from assistant.capture.linux.atspi import walking
from assistant.capture.linux.atspi.bus import ROOT, Ref, method
from assistant.capture.linux.atspi.elements import GTK_3, Elements
from assistant.capture.linux.atspi.notices import Announcements
from assistant.capture.linux.wayland.windows import CompositorWindows, Surface
from assistant.capture.linux.windowed.pairing import DECORATION, Pairings
from assistant.capture.linux.windowed.pixels import Pixels
from assistant.capture.linux.windowed.popups import PlacedPopups

_WINDOW_COORDINATES = 1
_ROUNDING = 2
_MENU_PADDING = 24


def scale_in(surface: Surface, box: Rect, desktop_scale: float) -> float:
    """Device pixels to one of the toolkit's, given the toolkit's own idea of the window."""
    for outline in (surface.buffer, surface.content):
        scale = round(outline.width / box.width * 20) / 20  # Desktops offer steps of 5% at the finest.
        if scale and _has_size(outline, box, scale):
            return scale
    return min((desktop_scale, 1, 2, 3), key=lambda scale: abs(box.width * scale - surface.frame.width))


def pixels_in(surface: Surface, box: Rect, scale: float) -> Pixels:
    """A toolkit's window is the whole buffer, or else lies at the bottom of the frame, within an even border."""
    shown = Pixels(scale).to_device(box)
    if _has_size(surface.buffer, box, scale):
        return Pixels(scale, surface.buffer.x - shown.x, surface.buffer.y - shown.y)
    frame = surface.frame
    border = (frame.width - shown.width) // 2
    return Pixels(scale, frame.x + border - shown.x, frame.y + frame.height - border - shown.height - shown.y)


def _has_size(outline: Rect, box: Rect, scale: float) -> bool:
    return max(abs(outline.width - box.width * scale), abs(outline.height - box.height * scale)) <= _ROUNDING * scale


class CompositorPairings(Pairings):
    def __init__(
        self,
        elements: Elements,
        windows: CompositorWindows,
        announcements: Announcements,
        processes: Callable[[], dict[Ref, int]],
    ) -> None:
        super().__init__(elements, windows, announcements, processes)
        self._surfaces = windows
        self._page_scales: dict[object, float] = {}

    def pixels(self, window: Window, ref: Ref | None = None) -> Pixels:
        if window.is_popup and self.of(window).toolkit == GTK_3:
            return self._popup_pixels(window, ref or self.top_level_of_size(window))
        if ref and (inner := self.inner_pixels(window, ref)):
            return inner[1]
        window = self._surfaces.owner(window)
        pairing = self.of(window)
        (box,) = self._elements.extents([pairing.top_level])
        if box is None:
            raise Unanswered
        return pixels_in(self._surfaces.surface(window.handle), box, pairing.scale)

    def page_pixels(self, window: Window, page: Ref | None = None) -> Pixels:
        """A page counts the monitor's own pixels, which are told by how much larger it seems than what holds it."""
        pixels = self.pixels(window)
        if page:
            outer, inner = self._elements.extents(self._elements.ancestry(page)[-2:])
            if outer and inner:
                self._page_scales = {window.main: round(inner.width / outer.width * 20) / 20 or 1}
        return pixels._replace(scale=pixels.scale / self._page_scales.get(window.main, pixels.scale))

    def top_level_of_size(self, popup: Window) -> Ref | None:
        """GTK 3 misplaces its pop-ups, so only their size tells them apart."""
        pairing, elements = self.of(popup), self._elements
        tops = elements.showing(elements.children(Ref(pairing.top_level.app, ROOT)))[::-1]
        boxes = zip(tops, elements.extents(tops), strict=True)
        return next(
            (top for top, box in boxes if box and popup.place and _has_size(popup.place, box, pairing.scale)), None
        )

    def _popup_pixels(self, popup: Window, ref: Ref | None) -> Pixels:
        """Asked for a place in its window, GTK 3 counts from the corner of the pop-up's own buffer."""
        if ref is None or popup.place is None or (box := self._elements.extents([ref])[0]) is None:
            raise Unanswered
        x, y, _, _ = self._elements.bus.ask(method(ref, "Component.GetExtents", "u", _WINDOW_COORDINATES))
        scale = self.of(popup).scale
        return Pixels(scale, popup.place.x + round((x - box.x) * scale), popup.place.y + round((y - box.y) * scale))

    def _fit(self, number: int, place: Rect, box: Rect, toolkit: str) -> tuple[float, int] | None:
        surface = self._surfaces.surface(number)
        scale = scale_in(surface, box, self._surfaces.stack.scale)
        width, height = box.width * scale, box.height * scale
        misfit = min(abs(each.width - width) + abs(each.height - height) for each in (surface.buffer, place))
        return (scale, round(misfit)) if misfit <= DECORATION * scale else None


class CompositorPopups(PlacedPopups):
    def __init__(self, elements: Elements, windows: CompositorWindows, pairings: CompositorPairings) -> None:
        super().__init__(elements, windows, pairings)
        self._surfaces = windows
        self._sizes = pairings

    def top_level(self, popup: Window) -> Ref | None:
        is_gtk_3 = self._pairings.of(popup).toolkit == GTK_3
        return self._sizes.top_level_of_size(popup) if is_gtk_3 else super().top_level(popup)

    def _items_within(self, popup: Window, root: Ref | None, kinds: Collection[Kind]) -> list[Ref]:
        """Each of GTK 3's open menus seems to lie in this pop-up. The one that fills it is the one that does."""
        pairing = self._pairings.of(popup)
        if root is None or pairing.toolkit != GTK_3 or Kind.ROW in kinds:
            return super()._items_within(popup, root, kinds)
        frame, misfits = self._surfaces.surface(popup.handle).frame, []
        for group in filter(None, walking.walk(self._elements, root, kinds)):
            boxes = {item: box for item, box in zip(group, self._elements.extents(group), strict=True) if box}
            if not boxes or self._is_whole_menu(group):
                continue
            spare_width = frame.width / pairing.scale - max(box.width for box in boxes.values())
            top, bottom = min(box.y for box in boxes.values()), max(box.y + box.height for box in boxes.values())
            if -_ROUNDING <= spare_width <= _MENU_PADDING and len({box.x for box in boxes.values()}) == 1:
                misfits.append((abs(spare_width), abs(frame.height / pairing.scale - (bottom - top)), list(boxes)))
        return min(misfits)[2] if misfits else []

    def _is_whole_menu(self, group: list[Ref]) -> bool:
        """A context menu or a drop-down's list is a nameless object of its own, round its items."""
        return len(group) == 1 and self._elements.kind(group[0]) is Kind.MENU and not self._elements.names(group)[0]
