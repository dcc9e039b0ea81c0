"""Simulated applications, shaped after recorded accessibility trees. Each file says where its facts come from.

A line is an element: its control type or role in the system's own words, its name, and further facts. Its children
are indented below it, and a child that begins with ">" is what a click on it opens. Facts for the simulation:

    as=ROLE    behaves as this role of `simulated.py`      tag=NAME   what a test calls it
    across     its children lie side by side               blank=N    has N empty lines below its children
    inset=N    its children begin N pixels from its edge   lends      the tree shows its children within its opener
"""

import shlex
from pathlib import Path

from tests.contract.simulated import Control

_ROLES = {
    "window": ("AXWindow",),
    "dialog": ("AXSheet",),
    "bar": ("MenuBar", "AXMenuBar"),
    "menu": ("AXMenu",),
    "entry": ("MenuItem", "AXMenuItem", "AXMenuBarItem"),
    "check box": ("CheckBox", "AXCheckBox"),
    "choice": ("ComboBox", "AXPopUpButton"),
    "field": ("Edit", "AXTextField", "AXComboBox", "AXIncrementor"),
    "list": ("List", "Tree", "AXOutline"),
    "page": ("Document", "AXWebArea"),
    "text": ("Text", "Image", "AXStaticText"),
}


def tree(name, **words):
    """`words` fill the file's {placeholders}."""
    holders = []
    for line in Path(__file__).with_name(f"{name}.tree").read_text(encoding="utf-8").format(**words).splitlines():
        if not (parts := shlex.split(line, comments=True)):
            continue
        is_opened = parts[0] == ">"
        made = _control(*parts[is_opened:])
        del holders[(len(line) - len(line.lstrip())) // 2 :]
        if is_opened:
            holders[-1].opens = made
        elif holders:
            holders[-1].children += (made,)
        holders.append(made)
    return holders[0]


def _control(kind, name="", *details):
    facts = {"type": kind} | {key: value for key, _, value in (each.partition("=") for each in details)}
    role = facts.get("as") or next((role for role, kinds in _ROLES.items() if kind.split("/")[0] in kinds), "box")
    return Control(role, name, address=facts.get("url", ""), entry=facts.get("value", ""), facts=facts)
