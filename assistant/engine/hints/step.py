"""A step: an action as a hint asks for it. Also what a person did, in the form in which it is compared with steps."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeAlias

from assistant.capture.actions import ANY_NAME, Action, Gesture, Role
from assistant.capture.clues import Clues, Layer
from assistant.capture.events import Event
from assistant.engine.hints.phrases import instruction, is_per_row
from assistant.engine.learning.any_row import forms_of
from db.keys import is_token

TaughtClues: TypeAlias = Mapping[str, Mapping[str, Sequence[Mapping[str, Any]]]]
"""Goal, then a step's label, then a TaughtControl as JSON for each time that the task uses it. Models carry this."""

Box: TypeAlias = tuple[int, int, int, int]
"""Left, top, width and height, in a picture's pixels."""
MANUAL = "manual step "
"""How the token of a manual step begins."""

_WITHOUT_PLACE = frozenset({Role.SHORTCUT, Role.UNKNOWN})
_SELECT_ALL = ("Ctrl+A", "Cmd+A")
_EDITING_KEYS = frozenset({"Tab", "Home", "End", "Left", "Right", "Backspace", "Delete"})


class Illustration(NamedTuple):
    """A step's picture, and the place of its control in it."""

    png: bytes
    control: Box | None = None


class TaughtControl(NamedTuple):
    """What teaching found out about a step besides its name."""

    clues: Clues
    aliases: tuple[str, ...] = ()
    """The labels of actions that do the same, such as the button that Enter presses."""

    def to_json(self) -> dict[str, Any]:
        return self.clues.to_json() | ({"aliases": list(self.aliases)} if self.aliases else {})

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "TaughtControl":
        listed = stored.get("aliases")
        aliases = tuple(each for each in listed if isinstance(each, str)) if isinstance(listed, list) else ()
        return cls(Clues.from_json(stored), aliases)

    @classmethod
    def shared(cls, examples: Sequence["TaughtControl"]) -> "TaughtControl":
        """What more than half of a step's examples agree on."""
        uses = Counter(alias for example in examples for alias in example.aliases)
        aliases = tuple(alias for alias, count in uses.items() if 2 * count > len(examples))
        clues = Clues.shared([example.clues for example in examples])
        if (
            not clues.row
            and all(each.clues.row for each in examples)
            and any(each.clues.twins > 1 for each in examples)
        ):
            # Each row has such a control, and each example used that of its own record.
            clues = replace(clues, is_record=True, position=0)
        return cls(clues, aliases)


@dataclass(frozen=True, slots=True)
class Step:
    token: str
    action: Action | None
    """The gesture, its target and the state or value to reach. None if the name is scrambled or was imported."""
    clues: Clues | None = None
    """What finds the target again. None if it was not taught with any."""
    words: str = ""
    """The author's own sentence, or an imported action's name."""
    aliases: tuple[str, ...] = ()
    """The tokens of other actions that do this step."""
    lead_in: tuple[str, ...] = ()
    """The tokens that models expect just before this one and that are part of it, such as opening a drop-down."""
    is_optional: bool = False
    overwrites: bool = False
    """Whether what is typed replaces the field's text."""
    note: str = ""
    warning: str = ""
    picture: Callable[[], Illustration | None] | None = field(default=None, compare=False)
    """Reads its picture, which is too large to hold."""

    @property
    def is_manual(self) -> bool:
        """Whether it is done away from the screen, so that the person must say when."""
        return self.token.startswith(MANUAL)

    @property
    def text(self) -> str:
        if self.is_manual:
            return self.words or "Manual step"
        return self.words or instruction(self.action.canonical if self.action else self.token, self.clues)

    @property
    def clause(self) -> str:
        """The text for the middle of a sentence."""
        text = self.text
        return text[:1].lower() + text[1:] if self.action and not text.startswith(("Ctrl", "Shift+", "Alt+")) else text

    @property
    def role(self) -> Role | None:
        return self.action.role if self.action else None

    @property
    def has_place(self) -> bool:
        """Whether there is a control to ring. A page or a document has none, unless it was found to be a small box."""
        action = self.action
        if action is None or action.role in _WITHOUT_PLACE:
            return False
        is_document = action.role is Role.DOCUMENT or (action.role, action.name) == (Role.TYPING, Role.DOCUMENT)
        return not is_document or bool(self.clues and self.clues.twins)

    @property
    def dialog(self) -> tuple[str, ...]:
        """The title of the dialog that it is known to be in."""
        is_in_dialog = self.clues is not None and self.clues.layer in (Layer.DIALOG, Layer.INLINE_DIALOG)
        return self.action.path[:1] or ("",) if self.action and is_in_dialog else ()

    @property
    def asks_for_text(self) -> bool:
        return self.role is Role.TYPING or bool(self.role is Role.FIELD and self.clues and self.clues.is_secret)

    @property
    def is_any_row(self) -> bool:
        action = self.action
        return bool(action and (ANY_NAME in (action.name, action.value) or is_per_row(action, self.clues)))

    @property
    def fills_in(self) -> bool:
        """Whether it gives a control a state, a value or text, and so leads nowhere."""
        return bool(self.action and (self.action.value or self.action.role in (Role.TYPING, Role.CHECK_BOX)))

    @property
    def flaw(self) -> str:
        """Why a hint cannot lead through it, to follow "Step 3"; empty if it can."""
        if self.action is None:
            return "has a scrambled name" if is_token(self.token) and not self.words else ""
        if self.words:
            return ""
        if self.role is Role.UNKNOWN:
            return "has no name"
        if self.action.gesture is Gesture.DRAG and self.action.onto is None:
            return "ends on something that has no name"
        if self.clues is None or self.clues.is_findable or not self.has_place:
            return ""
        return "is among items that have no names" if self.role is Role.LIST else "cannot be found on screen"

    def is_begun_by(self, action: Action) -> bool:
        """Whether this action only starts the step: its field, its drop-down, its menu, or half its gesture."""
        own = self.action
        if own and own.role is Role.TYPING and action.role is Role.SHORTCUT:
            return self.has_place and is_editing_key(action)
        if own is None or action.app != own.app or action.gesture or action.value:
            return False
        if action.role is Role.MENU and own.role in (Role.MENU, Role.MENU_ITEM):
            return own.path[: len(action.path) + 1] == (*action.path, action.name)
        if own.role is Role.TYPING:
            return action.role in (Role.FIELD, Role.CHOICE) and (action.name, action.path) == (own.name, own.path)
        if action.role is not own.role or not (own.value or own.gesture in (Gesture.DOUBLE_CLICK, Gesture.DRAG)):
            return False
        return own.control.canonical in (form.canonical for form in forms_of(action))


class Way(NamedTuple):
    """One way of doing a task."""

    steps: tuple[Step, ...]
    share: float = 1.0
    """Of the examples, those that took it."""


@dataclass(frozen=True, slots=True)
class Deed:
    """An action that was done, under every name that a step may know it by."""

    action: Action | None
    tokens: tuple[str, ...]
    """Its own, then those of "any row" and of what does the same."""
    legacy: tuple[str, ...] = ()
    """The same for its name from before gestures and values. Only a step without clues knows it by these."""
    point: tuple[int, int] | None = None
    replaces_last: bool = False

    @classmethod
    def of_event(cls, event: Event, token: Callable[[str], str]) -> "Deed":
        def tokens(*actions: Action | None) -> tuple[str, ...]:
            return tuple(token(form.canonical) for action in actions if action for form in forms_of(action))

        own = (*tokens(event.action), *(token(alias.canonical) for alias in telling_aliases(event)))
        return cls(event.action, own, tokens(event.legacy), event.point, event.replaces_last)

    @classmethod
    def of_step(cls, step: Step) -> "Deed":
        return cls(step.action, (step.token,))

    def does(self, step: Step) -> bool:
        if step.token in self.tokens or self.tokens[0] in step.aliases:
            return True
        if step.clues is None:
            return step.token in self.legacy
        return step.action is not None and self.action == Action(step.action.app, Role.SHORTCUT, step.clues.shortcut)


def telling_aliases(event: Event) -> list[Action]:
    """Enter may press this button here, but it presses any other elsewhere. Its own event says which."""
    return [alias for alias in event.aliases if (alias.role, alias.name) != (Role.SHORTCUT, "Enter")]


def is_editing_key(action: Action) -> bool:
    """Whether it gets to a field, or selects, deletes or moves in its text."""
    is_editing = action.name in _SELECT_ALL or action.name.rpartition("+")[2] in _EDITING_KEYS
    return action.role is Role.SHORTCUT and is_editing


def is_preparation(action: Action | None) -> bool:
    """Getting into a field or opening a drop-down. It says nothing of the task, unless that has it as a step."""
    if action is None or action.gesture or action.value:
        return False
    return action.role in (Role.FIELD, Role.CHOICE) or is_editing_key(action)


def is_moving_about(action: Action | None) -> bool:
    """Scrolling and switching windows depend on the screen, not the task: they are neither steps nor strays."""
    return action is not None and action.role in (Role.SCROLL, Role.WINDOW)


def join_steps(steps: Iterable[Step]) -> tuple[Step, ...]:
    """One step for each thing to do: what only begins the next step, or is overwritten by it, becomes its lead-in."""
    joined: list[Step] = []
    for step in steps:
        if is_moving_about(step.action):
            continue
        whole = step
        while joined and _is_part_of(joined[-1], whole):
            part = joined.pop()
            whole = replace(
                whole,
                lead_in=(*part.lead_in, part.token, *whole.lead_in),
                words=whole.words or part.words,
                overwrites=whole.overwrites or bool(part.action and part.action.name in _SELECT_ALL),
            )
            if part.role is Role.FIELD and joined and joined[-1].role is Role.SHORTCUT:
                break  # Those keys were pressed before the field had the focus.
        joined.append(whole)
    return tuple(joined)


def _is_part_of(earlier: Step, later: Step) -> bool:
    first, second = earlier.action, later.action
    if first is None or second is None or first.role is Role.MENU:
        return False
    if first.value and second.value:
        return first.control == second.control and not second.gesture and _is_same_twin(earlier, later)
    return later.is_begun_by(first)


def _is_same_twin(one: Step, other: Step) -> bool:
    def place(clues: Clues | None) -> tuple[object, ...]:
        return (clues.caption, clues.row, clues.position if clues.twins > 1 else 0) if clues else ()

    is_known = bool(one.action and one.action.name) or bool(one.clues and one.clues.twins)
    return is_known and not one.is_any_row and place(one.clues) == place(other.clues)
