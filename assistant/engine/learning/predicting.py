"""Answers a file of actions row by row, as `foretask predict` does."""

from collections.abc import Iterator, Mapping

from assistant.capture.actions import ANY_NAME, Action
from db.tabular.tables import FileTable
from db.words import listed
from trainer.runtime.episodes import Episode, Profile
from trainer.runtime.model import Model
from trainer.runtime.predictor import replay

HEADER = ("episode", "user", "step", "goal", "confidence", "next_action", "shown")


def answer_rows(
    model: Model, table: FileTable, profiles: Mapping[str, Profile], threshold: float
) -> Iterator[tuple[object, ...]]:
    """One row of HEADER for each row of the table. Without episodes, each person's rows are an unbroken stream."""
    users = table.columns["user"]
    is_bounded = any(table.columns.get("episode", ()))
    names = table.filled("episode") if is_bounded else [""] * len(table)
    known = {label: known_as(model, label) for label in set(table.columns["action"])}
    actions = [known[label] for label in table.columns["action"]]
    runs: dict[tuple[str, str], list[int]] = {}
    for row, key in enumerate(zip(users, names, strict=True)):
        runs.setdefault(key, []).append(row)
    episodes = [
        Episode(user, None, [actions[row] for row in rows], profiles.get(user, {})) for (user, _), rows in runs.items()
    ]

    answers: list[tuple[int, str, float, str | None]] = [(0, "", 0.0, None)] * len(table)
    rows_of = list(runs.values())
    for number, predictions in replay(model, episodes, is_bounded):
        for step, (row, found) in enumerate(zip(rows_of[number], predictions, strict=True), start=1):
            answers[row] = step, found.goal, round(found.confidence, 6), found.next_action
    return (
        (name, user, *answer, "true" if answer[2] > threshold else "false")
        for name, user, answer in zip(names, users, answers, strict=True)
    )


def known_as(model: Model, label: str) -> str:
    """The label itself or, if training folded such content into "any row of this list", that family."""
    action = None if label in model.action_codes else Action.parse(label)
    family = action and Action(action.app, action.role, ANY_NAME, action.path).canonical
    return family if family and family in model.action_codes else label


def cautions(model: Model, table: FileTable, profiles: Mapping[str, Profile]) -> Iterator[str]:
    """Signs that the model and the files do not belong together."""
    if len(table) and not any(known_as(model, label) in model.action_codes for label in set(table.columns["action"])):
        yield f"The model has seen none of the actions in {table.path}."
    own = [profiles.get(user, {}) for user in set(table.columns["user"])]
    unknown = [attribute.name for attribute in model.attributes if all(attribute.code(profile) < 0 for profile in own)]
    if own and unknown:
        yield f"Nobody has a known value for {listed(unknown)}, so the model cannot use it. Profiles come from --users."
