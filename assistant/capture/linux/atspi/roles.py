"""AT-SPI's numbers (AtspiRole, AtspiStateType). Names cannot be used: Qt calls a password field "text"."""

from collections.abc import Collection
from enum import IntEnum, IntFlag

from assistant.capture.backend import Kind


class AtspiRole(IntEnum):
    ALERT = 2
    CHECK_BOX = 7
    CHECK_MENU_ITEM = 8
    COLOR_CHOOSER = 9
    COLUMN_HEADER = 10
    COMBO_BOX = 11
    DIALOG = 16
    DIRECTORY_PANE = 17
    FILE_CHOOSER = 19
    FILLER = 20
    FONT_CHOOSER = 22
    FRAME = 23
    ICON = 26
    IMAGE = 27
    LABEL = 29
    LAYERED_PANE = 30
    LIST = 31
    LIST_ITEM = 32
    MENU = 33
    MENU_BAR = 34
    MENU_ITEM = 35
    PAGE_TAB = 37
    PAGE_TAB_LIST = 38
    PANEL = 39
    PASSWORD_TEXT = 40
    POPUP_MENU = 41
    PUSH_BUTTON = 43
    RADIO_BUTTON = 44
    RADIO_MENU_ITEM = 45
    ROOT_PANE = 46
    ROW_HEADER = 47
    SCROLL_BAR = 48
    SCROLL_PANE = 49
    SEPARATOR = 50
    SLIDER = 51
    SPIN_BUTTON = 52
    TABLE = 55
    TABLE_CELL = 56
    TABLE_COLUMN_HEADER = 57
    TABLE_ROW_HEADER = 58
    TERMINAL = 60
    TEXT = 61
    TOGGLE_BUTTON = 62
    TOOL_BAR = 63
    TOOL_TIP = 64
    TREE = 65
    TREE_TABLE = 66
    VIEWPORT = 68
    WINDOW = 69
    PARAGRAPH = 73
    APPLICATION = 75
    ENTRY = 79
    CAPTION = 81
    DOCUMENT_FRAME = 82
    HEADING = 83
    SECTION = 85
    FORM = 87
    LINK = 88
    TABLE_ROW = 90
    TREE_ITEM = 91
    DOCUMENT_SPREADSHEET = 92
    DOCUMENT_PRESENTATION = 93
    DOCUMENT_TEXT = 94
    DOCUMENT_WEB = 95
    DOCUMENT_EMAIL = 96
    LIST_BOX = 98
    GROUPING = 99
    LANDMARK = 110
    STATIC = 116
    PUSH_BUTTON_MENU = 129
    SWITCH = 130


class AtspiState(IntFlag):
    ACTIVE = 1 << 1
    CHECKED = 1 << 4
    EDITABLE = 1 << 7
    EXPANDABLE = 1 << 9
    EXPANDED = 1 << 10
    FOCUSED = 1 << 12
    MODAL = 1 << 16
    MULTI_LINE = 1 << 17
    PRESSED = 1 << 20
    SELECTED = 1 << 23
    SHOWING = 1 << 25
    VISIBLE = 1 << 30
    IS_DEFAULT = 1 << 39
    CHECKABLE = 1 << 41
    HAS_POPUP = 1 << 42


_R = AtspiRole
_ROLES_OF_KIND = {
    Kind.WINDOW: (_R.FRAME, _R.WINDOW),
    Kind.DIALOG: (_R.DIALOG, _R.ALERT, _R.FILE_CHOOSER, _R.COLOR_CHOOSER, _R.FONT_CHOOSER),
    Kind.MENU_BAR: (_R.MENU_BAR,),
    Kind.MENU: (_R.MENU, _R.POPUP_MENU),
    Kind.MENU_ITEM: (_R.MENU_ITEM, _R.CHECK_MENU_ITEM, _R.RADIO_MENU_ITEM),
    Kind.TOOLBAR: (_R.TOOL_BAR,),
    Kind.BUTTON: (_R.PUSH_BUTTON, _R.TOGGLE_BUTTON, _R.PUSH_BUTTON_MENU),
    Kind.CHECK_BOX: (_R.CHECK_BOX, _R.SWITCH),
    Kind.OPTION: (_R.RADIO_BUTTON,),
    Kind.CHOICE: (_R.COMBO_BOX,),
    Kind.FIELD: (_R.TEXT, _R.ENTRY, _R.SPIN_BUTTON),
    Kind.TEXT_AREA: (_R.TERMINAL,),
    Kind.PASSWORD: (_R.PASSWORD_TEXT,),
    Kind.SLIDER: (_R.SLIDER,),
    Kind.TAB_LIST: (_R.PAGE_TAB_LIST,),
    Kind.TAB: (_R.PAGE_TAB,),
    Kind.LINK: (_R.LINK,),
    Kind.LIST: (_R.LIST, _R.LIST_BOX, _R.TABLE, _R.TREE, _R.TREE_TABLE, _R.DIRECTORY_PANE),
    Kind.ROW: (_R.LIST_ITEM, _R.TABLE_ROW, _R.TREE_ITEM),
    Kind.CELL: (_R.TABLE_CELL, _R.COLUMN_HEADER, _R.ROW_HEADER, _R.TABLE_COLUMN_HEADER, _R.TABLE_ROW_HEADER),
    Kind.AREA: (_R.FORM, _R.LANDMARK),
    Kind.DOCUMENT: (
        _R.DOCUMENT_FRAME,
        _R.DOCUMENT_SPREADSHEET,
        _R.DOCUMENT_PRESENTATION,
        _R.DOCUMENT_TEXT,
        _R.DOCUMENT_EMAIL,
    ),
    Kind.PAGE: (_R.DOCUMENT_WEB,),
    Kind.SCROLL_BAR: (_R.SCROLL_BAR,),
}
KINDS: dict[int, Kind] = {role: kind for kind, roles in _ROLES_OF_KIND.items() for role in roles}
TEXT_ROLES = (_R.LABEL, _R.STATIC, _R.HEADING, _R.CAPTION)
BLOCK_ROLES = (_R.SECTION, _R.PARAGRAPH)


def roles_of(kinds: Collection[Kind]) -> set[int]:
    """Those that an element of one of these kinds may have."""
    roles = {role for role, kind in KINDS.items() if kind in kinds}
    return roles.union(*(others for kind, others in _OTHER_ROLES.items() if kind in kinds))


_OTHER_ROLES = {
    Kind.FIELD: (_R.COMBO_BOX,),
    Kind.CHOICE: (_R.TOGGLE_BUTTON,),
    Kind.TEXT_AREA: (_R.TEXT, _R.ENTRY),
    Kind.ROW: (_R.ICON,),
    Kind.LIST: (_R.LAYERED_PANE,),
    Kind.TEXT: (*TEXT_ROLES, *BLOCK_ROLES, _R.IMAGE),
}
