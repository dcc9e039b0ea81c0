"""Firefox shows a page's lists and a person's history as if they were its own commands. This tells them apart."""

from dataclasses import replace

from assistant.capture.backend import Ancestors, Control, Kind, Unanswered
from assistant.capture.events import Rect
from assistant.capture.linux.atspi import nodes, walking
from assistant.capture.linux.atspi.bus import Ref, method
from assistant.capture.linux.atspi.elements import Elements
from assistant.capture.linux.atspi.roles import AtspiRole, AtspiState
from assistant.capture.observe.privacy import site_speaking_in

# What was typed in a field before, and what a site asks for, such as a permission. Neither tells its site.
_NEVER_NAMED = frozenset({"autocomplete-richlistbox", "popup-notification-panel"})
_PAGES_DROP_DOWN = "ContentSelectDropdown"
_PROMPT_IN_A_TAB = frozenset({"tabbrowser-tabpanels", "commonDialogWindow"})


def ancestors(elements: Elements, ref: Ref, seen: nodes.Seen | None = None) -> Ancestors:
    found = nodes.ancestors(elements, ref, seen)
    kinds = {node.kind for node in found}
    if Kind.PAGE in kinds:
        return found
    chain = elements.ancestry(ref)
    answers = elements.bus.ask_all(method(each, "Accessible.GetAttributes") for each in chain)
    if None in answers or any(name in _NEVER_NAMED for own in answers for name in own.get("class", "").split()):
        raise Unanswered
    ids = [own.get("id") for own in answers]
    if _PAGES_DROP_DOWN in ids:
        menu = chain[ids.index(_PAGES_DROP_DOWN) + 1 :][:1]
        items = (node for node in found if node.kind is Kind.MENU_ITEM)
        return (*nodes.ancestors(elements, _choice_beside(elements, chain[0], menu)), *items)
    # Commands have an id. An entry without one was made from data: a page's title, a bookmark, a spelling.
    tags = ("menu", "menuitem") if Kind.TOOLBAR in kinds else ("menu", "menuitem", "toolbarbutton")
    controls = {node.handle: node for node in found}
    for each, own in zip(chain, answers, strict=True):
        if each in controls and own.get("tag") in tags and not own.get("id"):
            if not (own["tag"] == "menu" and Kind.CHOICE in kinds):  # That is content anyway, and is no entry.
                controls[each] = replace(controls[each], kind=Kind.ROW)
        elif own.get("id") == "urlbar-input":  # Its label changes with the search engine.
            controls[each] = Control(Kind.FIELD, "Address bar", each)
        elif own.get("xml-roles") == "dialog":  # Its role is at times a plain panel's.
            controls[each] = Control(Kind.DIALOG, elements.names([each])[0], each)
    found = tuple(controls[each] for each in chain if each in controls)
    if _PROMPT_IN_A_TAB.issubset(ids) and site_speaking_in(found) is None:
        raise Unanswered  # Any site may have worded it.
    return found


def wake(elements: Elements, page: Ref) -> None:
    """Firefox fetches each sort of fact about its pages only once it is first asked for one, and then answers late."""
    window = elements.ancestry(page)[0]
    box, _ = elements.extents([window, page])
    for ref in (page, *elements.children(page)[:1]):
        questions = ("Accessible.GetState", "Accessible.GetAttributes", "Accessible.GetRelationSet")
        more = (method(ref, "Text.GetText", "ii", 0, 0), method(ref, "Action.GetName", "i", 0))
        elements.bus.ask_all([*(method(ref, question) for question in questions), *more])
    if box:
        for holder in (window, page):
            elements.child_at(holder, *box.middle)


def _choice_beside(elements: Elements, window: Ref, menu: list[Ref]) -> Ref:
    """Only its place links a drop-down list to the choice that opened it."""
    place = next(iter(elements.extents(menu)), None)
    pages = [page for group in walking.walk(elements, window, {Kind.PAGE}) for page in group]
    choices = [ref for page in pages for ref in elements.matches(page, [AtspiRole.COMBO_BOX], AtspiState.SHOWING) or ()]
    boxes = zip(choices, elements.extents(choices), strict=True)
    beside = [choice for choice, box in boxes if box and place and _hangs_from(place, box)]
    if len(beside) != 1:
        raise Unanswered
    return beside[0]


def _hangs_from(menu: Rect, choice: Rect) -> bool:
    gap = min(abs(menu.y - choice.y - choice.height), abs(choice.y - menu.y - menu.height))
    return max(gap, abs(menu.x - choice.x)) <= choice.height / 2
