"""What callers of the Python interface pass, as the types that the trainer works with."""

from collections.abc import Iterable, Mapping, Set
from numbers import Real
from os import PathLike
from typing import Any

import numpy as np

from trainer.runtime.episodes import Episode, Profile
from trainer.runtime.errors import TrainerError
from trainer.runtime.trees.attributes import as_text

_EVENT_COLUMNS = ("episode", "user", "goal", "action", "time", "outcome", "condition")


def as_episodes(data: Any) -> list[Episode]:
    """From episodes, one episode, a pandas DataFrame with a row for each action, or the result of `read_log`."""
    if isinstance(data, str | PathLike):
        raise TrainerError(f"Expected episodes. To read a file, pass db.importing.read_log({str(data)!r}).")
    if hasattr(data, "iloc") and hasattr(data, "columns"):
        data = _from_frame(data)
    elif hasattr(data, "profiles"):
        data = [Episode(each.user, each.goal, each.actions, data.profiles.get(each.user, {})) for each in data.episodes]
    return list(map(_checked, data if isinstance(data, Iterable) else [data]))


def as_actions(actions: Any) -> Iterable[Any]:
    """Refuses text, which would be read letter by letter, and whatever has no order."""
    if isinstance(actions, str | bytes | Set | Mapping) or hasattr(actions, "columns") or not np.iterable(actions):
        raise TrainerError(f"Actions must be a list such as ['File', 'Save'], not {actions!r:.60}.")
    return actions


def as_name(value: Any, role: str = "action") -> str:
    """Text as it is, and a number as its digits: pandas reads 7 as 7.0 in a column that has gaps."""
    if isinstance(value, str):
        return str(value)
    if not isinstance(value, Real | np.bool_) or not as_text(value):
        raise TrainerError(f"Every {role} must be text or a number, and {value!r:.60} is not.")
    return str(value).removesuffix(".0")


def as_profile(profile: Any) -> Profile:
    """None is the empty profile, and a row of a DataFrame is a mapping."""
    if profile is not None and not hasattr(profile, "items"):
        raise TrainerError(f"A profile must be a dictionary such as {{'level': 'expert'}}, not {profile!r:.60}.")
    return {} if profile is None else {str(name): value for name, value in profile.items()}


def check_count(name: str, value: Any, least: int = 1) -> None:
    if not isinstance(value, int | np.integer) or value < least:
        raise TrainerError(f"{name} must be a whole number of at least {least}, not {value!r:.60}.")


def _checked(episode: Any) -> Episode:
    if not isinstance(episode, Episode):
        raise TrainerError(f"Expected an Episode(user, goal, actions, profile), not {episode!r:.60}.")
    actions = episode.actions
    if not isinstance(actions, list) or not set(map(type, actions)) <= {str}:
        actions = list(map(as_name, as_actions(actions)))
    goal = as_name(episode.goal, "goal") if as_text(episode.goal) else None
    return Episode(as_name(episode.user, "user"), goal, actions, as_profile(episode.profile))


def _from_frame(frame: Any) -> Iterable[Episode]:
    """Episodes in the order of their first rows. A column with one value for each person is an attribute."""
    import pandas  # Whoever passes a DataFrame has it.

    names = {str(name).strip().lower(): name for name in frame.columns}
    if missing := {"user", "action"} - names.keys():
        raise TrainerError(f"The DataFrame needs a row for each action, and has no column '{min(missing)}'.")
    frame = frame.reset_index(drop=True).dropna(how="all")
    events = pandas.DataFrame({key: frame.get(names.get(key), "") for key in _EVENT_COLUMNS})
    goals, episodes = events.goal.map(as_text).astype(str), events.episode.map(as_text).astype(str)
    runs = (goals != goals.groupby(events.user).shift()).groupby(events.user).cumsum().where(episodes == "", 0)
    keys = [events.user.map(as_text), episodes, goals, runs]
    others = frame.drop(columns=[names[key] for key in _EVENT_COLUMNS if key in names])
    texts = others.astype(str).where(others.notna())
    in_person, in_episode = (texts.groupby(by).nunique().max() > 1 for by in (keys[0], keys))
    if unclear := list(others.columns[in_person & ~in_episode]):
        raise TrainerError(f"'{unclear[0]}' differs between one person's episodes, so it is no attribute. Drop it.")
    profiles = others.loc[:, ~in_person].groupby(events.user, observed=True).first().to_dict("index")
    times = events.time
    if times.dtype.kind not in "iufM":
        times = pandas.to_datetime(times, format="ISO8601", utc=True, errors="coerce")
    ranks = (times.rank(method="first") if times.notna().all() else events.index).to_numpy()
    users, labels, actions = (events[key].to_numpy(object) for key in ("user", "goal", "action"))
    for rows in sorted(events.groupby(keys, dropna=False).indices.values(), key=min):
        ordered = actions[rows[ranks[rows].argsort()]].tolist()
        yield Episode(users[rows[0]], labels[rows[0]], ordered, profiles.get(users[rows[0]], {}))
