"""Turns a chain of nodes into ancestors that read the same on every platform. These rules decide identities."""

from collections.abc import Sequence
from dataclasses import replace

from assistant.capture.backend import Ancestors, Control, Keys, Kind, Node
from assistant.capture.naming import labels
from assistant.capture.tree import surroundings

_ROW_KINDS = (Kind.ROW, Kind.CELL)
_MENU_KINDS = (Kind.MENU, Kind.MENU_ITEM)
_NAMED_BY_CONTENTS = (*_ROW_KINDS, Kind.TAB, Kind.BUTTON, Kind.LINK, Kind.MENU_ITEM, Kind.CHECK_BOX)
_NAMED_BY_LABEL = (Kind.FIELD, Kind.PASSWORD, Kind.CHOICE, Kind.SLIDER)
_LABELLED = (*_NAMED_BY_LABEL, Kind.TEXT_AREA, Kind.CHECK_BOX, Kind.OPTION)
_WITH_STATE = (Kind.BUTTON, Kind.CHECK_BOX, Kind.OPTION, Kind.MENU_ITEM, Kind.TAB)
_WITH_NUMBERS = (Kind.BUTTON, Kind.LINK, Kind.TAB, Kind.TEXT)
_WITH_COUNT = (*_WITH_NUMBERS, *_ROW_KINDS, *_MENU_KINDS, Kind.CHECK_BOX)
_BACKGROUNDS = (Kind.WINDOW, Kind.DIALOG, Kind.PAGE, Kind.AREA, Kind.TOOLBAR, Kind.LIST, Kind.TAB_LIST)
_LONGEST_TOOLTIP = 30
"""A longer one explains its control, and names it less well than a label nearby."""
_BADGE_DIGITS = 3
_GROUP_LEVELS = 4
_TALLEST_CLICKABLE = 200


def ancestors_of(chain: Sequence[Node], is_focus: bool = False) -> Ancestors:
    """`chain` runs from a window down to the element that was hit, or has the focus."""
    kinds = _kinds(chain, is_focus)
    end = max((end for end, kind in enumerate(kinds, 1) if kind), default=0)
    if end and not is_focus and Kind.DOCUMENT not in kinds:
        if kinds[end - 1] in (*_BACKGROUNDS, *_ROW_KINDS) and (control := _labelled(chain[end - 1 :])):
            *holders, last = ancestors_of([*reversed([*surroundings.holders(control)]), control], is_focus=True)
            return (*holders, replace(last, is_stand_in=True))
        if kinds[end - 1] in _BACKGROUNDS and (clicked := _clicked_text(chain[end:])):
            return (*ancestors_of(chain[:end], is_focus=True), replace(_counted(*clicked, kinds), is_stand_in=True))
    kept = [(node, kind) for node, kind in zip(chain, kinds, strict=True) if kind]
    controls = [_named(node, kind, kinds, is_last=node is kept[-1][0]) for node, kind in kept]
    return (*controls[:-1], _with_state(controls[-1], kept[-1][0])) if kept else ()


def name_of(node: Node, kind: Kind | None) -> str:
    """Its own name, or else its label, the text within it or its tooltip."""
    if kind in _NAMED_BY_LABEL and _borrowed_title(node):
        return ""
    if name := labels.wording(node.name):
        return name
    if kind in _NAMED_BY_CONTENTS:
        return labels.wording(surroundings.text_within(node)) or node.tooltip
    if kind in _NAMED_BY_LABEL:
        return node.label or ("" if _is_sentence(node.tooltip) else node.tooltip)
    return node.label if kind in (Kind.TEXT_AREA, Kind.LIST) else ""


def _named(node: Node, kind: Kind, kinds: list[Kind | None], is_last: bool) -> Control:
    name = name_of(node, kind) if is_last or kind in (Kind.LIST, Kind.CHOICE) else labels.wording(node.name)
    if kind is Kind.TAB_LIST and name and any(name == tab.name for tab in node.children):
        name = ""  # Qt names it after the tab that is in front.
    if kind is Kind.LIST and name and Kind.DIALOG in kinds and _bears_dialogs_title(node, name):
        name = ""  # The dialog's title, which may change with the row that is chosen.
    control = Control(
        kind, name, node.handle, node.address, legacy_name=node.name if node.name not in ("", name) else None
    )
    if kind is Kind.BUTTON and name and not labels.wording(node.name):
        control = replace(control, is_inferred=name != node.tooltip)  # The text on it may be a record's title.
    if name or not (kind is Kind.CHOICE or (is_last and kind in (*_LABELLED, Kind.BUTTON))):
        return _counted(node, control, kinds) if is_last or kind in _MENU_KINDS else control
    is_editor = kind is Kind.TEXT_AREA and Kind.PAGE not in kinds
    # In a page's row, the nearest text is the record's name.
    is_of_record = kind in (Kind.CHECK_BOX, Kind.BUTTON) and Kind.PAGE in kinds and Kind.ROW in kinds
    is_part = kind is not Kind.CHOICE and Kind.CHOICE in kinds
    if kind in _NAMED_BY_LABEL and (title := _borrowed_title(node)):
        label = surroundings.nearest_label(node)
        return replace(
            control, name=label or title, legacy_name=title, is_inferred=bool(label) and not _is_prompt(label)
        )
    tooltip = node.tooltip if kind in _NAMED_BY_LABEL else ""
    if is_editor or is_of_record or is_part or not (label := node.label or surroundings.nearest_label(node)):
        return replace(control, name=tooltip)
    return replace(
        control, name=label, legacy_name=node.name or tooltip, is_inferred=not (node.label or _is_prompt(label))
    )


def _borrowed_title(node: Node) -> str:
    """Qt names every field in a group after the group, unless a label is tied to it."""
    name, group = node.name or node.label, node.parent
    is_borrowed = name and group and group.kind is None and group.name == name
    return name if is_borrowed and all(each.kind is not Kind.PAGE for each in surroundings.holders(node)) else ""


def _bears_dialogs_title(node: Node, name: str) -> bool:
    titles = (each.name for each in surroundings.holders(node) if each.kind is Kind.DIALOG and " - " in name)
    return any(labels.dialog_title(title, ()) == labels.dialog_title(name, ()) for title in titles)


def _is_sentence(tooltip: str) -> bool:
    return len(tooltip) > _LONGEST_TOOLTIP or tooltip.endswith((".", "。"))


def _counted(node: Node, control: Control, kinds: list[Kind | None]) -> Control:
    """Without the count or date in its label, unless that is what tells it from its neighbours."""
    if control.kind not in _WITH_COUNT or Kind.CHOICE in kinds or not any(map(str.isdigit, control.name)):
        return control
    name = labels.without_bracketed_count(control.name)
    if control.kind in _WITH_NUMBERS and Kind.CELL not in kinds and (fixed := _fixed_part(node, name)) != name:
        is_alone = all(_fixed_part(each, each.name) != fixed for each in surroundings.neighbours(node))
        name = fixed if is_alone else name
    return (
        control
        if name == control.name
        else replace(control, name=name, legacy_name=control.legacy_name or control.name)
    )


def _fixed_part(node: Node, name: str) -> str:
    """A number at the end names a record, as in "Invoice 7", unless it is a badge: a text of its own."""
    words, _, last = labels.wording(name).rpartition(" ")
    is_small = len(last) <= _BADGE_DIGITS and last.rstrip("+").isdigit() and any(map(str.isalpha, words))
    if is_small and node.children:
        is_badge = any(last in (each.name.strip(), surroundings.text_within(each)) for each in node.children[-2:])
    else:  # Firefox does not tell the texts within a button apart.
        is_badge = is_small and node.kind is Kind.BUTTON and any(each.address for each in surroundings.holders(node))
    if is_badge:
        return words.strip()
    return labels.without_numbers(name)


def _with_state(control: Control, node: Node) -> Control:
    if control.kind in _ROW_KINDS:
        return replace(control, is_on=node.is_on, is_open=node.is_open)
    if control.kind in _WITH_STATE:
        control = replace(control, is_on=node.is_on, is_default=control.kind is Kind.BUTTON and node.is_default)
    if control.kind in (*_MENU_KINDS, Kind.BUTTON):
        keys = node.keys if control.kind in _MENU_KINDS else Keys()
        return replace(control, keys=keys._replace(shortcut=keys.shortcut or labels.shortcut_in(control.name)))
    if control.kind is Kind.OPTION and (group := surroundings.caption(node, _GROUP_LEVELS)):
        is_legend = any(each.name == group for each in surroundings.holders(node))
        return replace(control, group=group, is_inferred=control.is_inferred or not (is_legend or _is_prompt(group)))
    return replace(control, entry=node.entry) if control.kind is Kind.CHOICE else control


def _is_prompt(label: str) -> bool:
    """A label that ends in a colon is the application's own."""
    return label.rstrip().endswith((":", "："))


def _labelled(tail: Sequence[Node]) -> Node | None:
    """The control whose label was hit. `tail` begins with the last element that has a kind."""
    for node in reversed(tail[-3:]):
        if (control := node.labelled) and control.kind in _LABELLED:
            return control
    text, holder = tail[-1], tail[-1].parent
    if not (holder and text.is_text and text.name):
        return None
    named = (each for each in holder.children[:20] if each.kind in _LABELLED and each.name)
    return next((each for each in named if labels.tidy(each.name) == labels.tidy(text.name)), None)


def _clicked_text(tail: Sequence[Node]) -> tuple[Node, Control] | None:
    """What stands for a control where there is none: a box that says that it takes clicks, or else a short text."""
    for node in reversed(tail[-4:]):
        if node.is_clickable and node.place and node.place.height <= _TALLEST_CLICKABLE:
            name = node.name or surroundings.text_within(node) or node.tooltip
            return node, Control(Kind.TEXT, labels.wording(name) or node.tooltip, node.handle)
    text = tail[-1] if tail and tail[-1].is_text else None
    is_short = text is not None and len(text.name) <= labels.LONGEST_LABEL and any(map(str.isalnum, text.name))
    return (text, Control(Kind.TEXT, text.name, text.handle)) if text and is_short else None


def _kinds(chain: Sequence[Node], is_focus: bool) -> list[Kind | None]:
    """Where an element's own role does not tell its kind."""
    kinds = [node.kind for node in chain]
    for index in range(1, len(chain)):
        above, is_native = kinds[index - 1], Kind.PAGE not in kinds[:index]
        if above is Kind.TAB_LIST and kinds[index] is Kind.OPTION and is_native:
            kinds[index] = Kind.TAB
        elif above is Kind.LIST and is_native and chain[index].is_text:
            kinds[index] = Kind.ROW
        elif above in _ROW_KINDS and is_native and chain[index].is_column and not is_focus:
            kinds[index] = None
    if Kind.PAGE in kinds[: kinds.index(Kind.TAB_LIST) if Kind.TAB_LIST in kinds else None]:
        return kinds
    # Tabs may hold their whole page, not only their labels.
    for index, kind in enumerate(kinds[:-1]):
        if kind is Kind.TAB:
            tab, inner = chain[index].place, chain[index + 1].place
            kinds[index] = kind if tab and inner and tab.holds(*inner.middle) else None
    for index, kind in enumerate(kinds[:-1]):
        if kind is Kind.TAB_LIST and next(filter(None, kinds[index + 1 :]), None) is not Kind.TAB:
            kinds[index] = None
    return kinds
