"""What callers of the Python interface pass, as the types that the trainer works with."""

from collections.abc import Iterable, Mapping, Set
from numbers import Real
from os import PathLike
from typing import Any

import numpy as np

from trainer.runtime.episodes import Episode, Profile
from trainer.runtime.errors import TrainerError
from trainer.runtime.trees.attributes import as_text

_EVENT_COLUMNS = ("episode", "user", "goal", "action", "time", "outcome", "condition", "trainable", "keep_order")
_TRUTHS = dict.fromkeys(("true", "yes", "1", "1.0"), True) | dict.fromkeys(("false", "no", "0", "0.0"), False)


def as_episodes(data: Any, only_trainable: bool = False) -> list[Episode]:
    """From episodes, one episode, a pandas DataFrame with a row for each action, or the result of `read_log`."""
    if isinstance(data, str | PathLike):
        raise TrainerError(f"Expected episodes. To read a file, pass db.importing.read_log({str(data)!r}).")
    if hasattr(data, "iloc") and hasattr(data, "columns"):
        data = _from_frame(data, only_trainable)
    elif hasattr(data, "profiles"):
        logged = [each for each in data.episodes if each.is_trainable or not only_trainable]
        data = [Episode(each.user, each.goal, each.actions, data.profiles.get(each.user, {})) for each in logged]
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


def _flags(column: Any, default: bool) -> Any:
    """A column of true and false, however pandas has read it."""
    cells = column.astype(object).where(column.notna(), "")
    truths = {}
    for cell in cells.unique():
        word = str(cell).strip().lower()
        if word and word not in _TRUTHS:
            raise TrainerError(f"'{column.name}' must be true or false, not {cell!r:.60}.")
        truths[cell] = _TRUTHS.get(word, default)
    return cells.map(truths).astype(bool)


def _refuse_lone_goals(users: Any, episodes: Any, goals: Any) -> None:
    """pandas reads a merged cell into its first row only, which would make a task of that one action."""
    if (is_labelled := goals != "").all():
        return
    labelled = is_labelled.groupby([users, episodes])
    is_lone = (episodes != "") & (labelled.transform("sum") == 1) & (labelled.transform("size") > 1)
    if is_lone.any():
        raise TrainerError(f"Only one row of the episode '{episodes[is_lone].iloc[0]}' has its goal. Fill in all.")


def _from_frame(frame: Any, only_trainable: bool) -> Iterable[Episode]:
    """Episodes in the order of their first rows. A column with one value for each person is an attribute."""
    import pandas  # Whoever passes a DataFrame has it.

    levels = [name for name in frame.index.names if str(name).strip().lower() in _EVENT_COLUMNS and name not in frame]
    frame = frame.reset_index(levels) if levels else frame
    names = {str(name).strip().lower(): name for name in frame.columns}
    if missing := {"user", "action"} - names.keys():
        raise TrainerError(f"The DataFrame needs a row for each action, and has no column '{min(missing)}'.")
    frame = frame.reset_index(drop=True).dropna(how="all")
    events = pandas.DataFrame({key: frame.get(names.get(key), "") for key in _EVENT_COLUMNS})
    goals, episodes = events.goal.map(as_text).astype(str), events.episode.map(as_text).astype(str)
    trainable, keeps_order = _flags(events.trainable, True), _flags(events.keep_order, False).to_numpy()
    kinds = goals + trainable.astype(str)
    runs = (kinds != kinds.groupby(events.user).shift()).groupby(events.user).cumsum().where(episodes == "", 0)
    keys = [events.user.map(as_text), episodes, goals, runs]
    _refuse_lone_goals(*keys[:3])
    others = frame.drop(columns=[names[key] for key in _EVENT_COLUMNS if key in names])
    texts = others.astype(str).where(others.notna())
    in_person, in_episode = (texts.groupby(by).nunique().max() > 1 for by in (keys[0], keys))
    if unclear := list(others.columns[in_person & ~in_episode]):
        raise TrainerError(f"'{unclear[0]}' differs between one person's episodes, so it is no attribute. Drop it.")
    profiles = others.loc[:, ~in_person].groupby(events.user, observed=True).first().to_dict("index")
    times = events.time
    if times.dtype.kind not in "iufMm":
        times = pandas.to_datetime(times, format="ISO8601", utc=True, errors="coerce")
    ranks = (times.rank(method="first") if times.notna().all() else events.index).to_numpy()
    users, labels, actions = (events[key].to_numpy(object) for key in ("user", "goal", "action"))
    is_wanted = trainable.to_numpy() | (not only_trainable)
    for rows in sorted(events.groupby(keys, dropna=False).indices.values(), key=min):
        if not is_wanted[rows].all():
            continue
        ordered = actions[rows if keeps_order[rows].any() else rows[ranks[rows].argsort()]].tolist()
        yield Episode(users[rows[0]], labels[rows[0]], ordered, profiles.get(users[rows[0]], {}))
