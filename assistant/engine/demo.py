"""The demo's own home: consent for the practice application alone, its tasks, and simulated people to learn from."""

import random
from typing import NamedTuple

from assistant.capture.actions import ANY_NAME, Action, Role
from assistant.home import Home
from assistant.processes import PRACTICE_APP as PRACTICE_APP
from assistant.settings import HintPolicy, Settings, save_settings
from db.importing import Log, import_log
from db.queries.goals import list_goals
from db.queries.people import define_attribute, set_profile
from db.store import Store
from db.tabular.episodes import LoggedEpisode
from trainer.runtime.episodes import Episode

ATTRIBUTE = "experience"
BEGINNER, EXPERT = "beginner", "expert"
_PEOPLE = 80
_SLIP_RATE = 0.06


def _step(role: Role, *place: str) -> tuple[str, ...]:
    return (Action(PRACTICE_APP, role, place[-1], place[:-1]).canonical,)


def _button(name: str) -> tuple[str, ...]:
    return _step(Role.BUTTON, name)


def _from_menu(menu: str, item: str) -> tuple[str, ...]:
    return _step(Role.MENU, menu) + _step(Role.MENU_ITEM, menu, item)


class PracticeTask(NamedTuple):
    how_to_begin: str
    paths: dict[str, list[tuple[str, ...]]]
    """The ways that people of each experience take, equally often."""
    begins_in_menu: bool = False
    """So that it is recognised also where buttons are not heard."""


_ANY_MESSAGE = _step(Role.ROW, "Messages", ANY_NAME)
_PAY = _ANY_MESSAGE + _button("Mark as paid")
_TEMPLATE = _button("Use weekly template")
_AWAY = _from_menu("Tools", "Out of office") + _step(Role.CHECK_BOX, "Send automatic replies")
_REPORT_STARTS = (_button("New message") + _TEMPLATE, _from_menu("File", "New message") + _TEMPLATE)

TASKS = {
    "File a paid invoice": PracticeTask(
        "Select an invoice, then click Mark as paid.",
        {BEGINNER: [_PAY + _from_menu("Message", "Move to Invoices")], EXPERT: [_PAY + _button("File invoice")]},
    ),
    "Send the weekly report": PracticeTask(
        "Click New message, then Use weekly template.",
        {
            BEGINNER: [start + _from_menu("Message", "Attach report") + _button("Send") for start in _REPORT_STARTS],
            EXPERT: [start + _button("Attach report") + _button("Send") for start in _REPORT_STARTS],
        },
    ),
    "Turn on out-of-office replies": PracticeTask(
        "Open Tools, then Out of office.",
        {
            BEGINNER: [_AWAY + _button("Suggest a reply") + _button("Save")],
            EXPERT: [_AWAY + _step(Role.TYPING, "Automatic reply") + _button("Save")],
        },
        begins_in_menu=True,
    ),
}

_OTHER_WORK = (
    _ANY_MESSAGE,
    _ANY_MESSAGE * 2,
    _step(Role.ROW, "Folders", ANY_NAME),
    _ANY_MESSAGE + _button("Archive"),
    _ANY_MESSAGE + _from_menu("Message", "Move to Archive"),
    _ANY_MESSAGE + _button("Reply") + _step(Role.TYPING, "Text") + _button("Send"),
    _button("New message") + _step(Role.TYPING, "To") + _step(Role.TYPING, "Text") + _button("Send"),
    _from_menu("File", "New message") + _button("Discard"),
    _from_menu("Tools", "Count messages"),
)
_SLIPS = [_step(Role.MENU, menu) for menu in ("File", "Message", "Tools")]


def simulated_episodes(seed: int = 0) -> list[Episode]:
    """Each simulated person does every task once, with the odd slip, and some other work."""
    chance = random.Random(seed)
    episodes = []
    for number in range(_PEOPLE):
        user, experience = f"simulated-{number + 1:02}", (BEGINNER, EXPERT)[number % 2]
        for goal, task in TASKS.items():
            actions = list(chance.choice(task.paths[experience]))
            if chance.random() < _SLIP_RATE:
                actions.insert(chance.randrange(1, len(actions)), chance.choice(_SLIPS)[0])
            episodes.append(Episode(user, goal, actions, {ATTRIBUTE: experience}))
        other = [action for work in chance.choices(_OTHER_WORK, k=20) for action in work]
        episodes.append(Episode(user, None, other, {ATTRIBUTE: experience}))
    return episodes


_VISITOR = "you"
# Somebody who is trying hints out wants to see them every time.
_EAGER = HintPolicy(fluent_after=1000, cool_down_seconds=0, hourly_cap=1000)


def prepare_demo(home: Home) -> None:
    settings = Settings(consented=True, apps=(PRACTICE_APP,), person=_VISITOR, keep_days=0, manners=_EAGER)
    save_settings(settings, home.create().settings)
    with Store.open(home.store) as store:
        define_attribute(store, ATTRIBUTE, (BEGINNER, EXPERT))
        set_profile(store, _VISITOR, {ATTRIBUTE: BEGINNER})
        if not list_goals(store):
            import_log(store, _simulated_log())


def _simulated_log() -> Log:
    episodes = simulated_episodes()
    logged = [
        LoggedEpisode(each.user, f"simulated-{number}", each.goal, list(each.actions), [None] * len(each.actions))
        for number, each in enumerate(episodes)
    ]
    return Log(logged, {each.user: each.profile for each in episodes})
