"""Roles and subroles, as AppKit, WebKit, Chromium and Qt give them."""

from assistant.capture.backend import Kind

_ROLES_OF_KIND = {
    Kind.WINDOW: ("AXWindow",),
    Kind.DIALOG: ("AXSheet", "AXDialog", "AXSystemDialog", "AXApplicationDialog", "AXApplicationAlertDialog"),
    Kind.MENU_BAR: ("AXMenuBar",),
    Kind.MENU: ("AXMenu",),
    Kind.MENU_ITEM: ("AXMenuItem", "AXMenuBarItem"),
    Kind.TOOLBAR: ("AXToolbar",),
    Kind.BUTTON: ("AXButton", "AXDisclosureTriangle", "AXColorWell", "AXToggle"),
    Kind.CHECK_BOX: ("AXCheckBox",),
    Kind.OPTION: ("AXRadioButton",),
    # Qt calls a choice a menu button.
    Kind.CHOICE: ("AXPopUpButton", "AXMenuButton"),
    Kind.FIELD: ("AXTextField", "AXComboBox", "AXDateField", "AXTimeField"),
    Kind.TEXT_AREA: ("AXTextArea",),
    Kind.PASSWORD: ("AXSecureTextField",),
    Kind.SLIDER: ("AXSlider", "AXIncrementor"),
    Kind.TAB_LIST: ("AXTabGroup",),
    Kind.TAB: ("AXTabButton",),
    Kind.LINK: ("AXLink",),
    Kind.LIST: ("AXList", "AXTable", "AXOutline", "AXBrowser", "AXGrid"),
    Kind.ROW: ("AXRow",),
    Kind.CELL: ("AXCell",),
    Kind.DOCUMENT: ("AXLayoutArea",),
    Kind.SCROLL_BAR: ("AXScrollBar",),
    Kind.PAGE: ("AXWebArea",),
}
TOGGLES = ("AXToggle", "AXSwitch")
_KINDS = {role: kind for kind, roles in _ROLES_OF_KIND.items() for role in roles}


def kind_of(role: str, subrole: str) -> Kind | None:
    return Kind.AREA if subrole.startswith("AXLandmark") else _KINDS.get(subrole) or _KINDS.get(role)
