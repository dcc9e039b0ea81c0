"""Answers a file of actions row by row, as `foretask predict` does."""

from collections.abc import Iterator, Mapping

from assistant.capture.actions import Action
from assistant.engine.hints.library import unseen_steps
from assistant.engine.hints.step import is_moving_about, is_preparation
from assistant.engine.learning.any_row import forms_of, known_form
from db.tabular.tables import FileTable
from db.words import listed
from trainer.runtime.episodes import Episode, Profile
from trainer.runtime.model import Model
from trainer.runtime.predictor import Prediction, replay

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
    # As in training and in the overlay, a scroll or a click in a field is no evidence: the answer before it stands.
    unknown = {label: Action.parse(label) for label in known.values() if label not in model.action_codes}
    ignored = {label for label, action in unknown.items() if is_moving_about(action) or is_preparation(action)}
    between = {} if is_bounded else unseen_steps(model)
    episodes = []
    heard = [0] * len(table)  # How many actions the model is given at each row.
    for (user, _), rows in runs.items():
        stream: list[str] = []
        for row in (row for row in rows if actions[row] not in ignored):
            passed = between.get((stream[-1], actions[row]), ()) if between and stream else ()
            stream += (*passed, actions[row])
            heard[row] = len(passed) + 1
        episodes.append(Episode(user, None, stream, profiles.get(user, {})))

    answers: list[tuple[int, str, float, str | None]] = [(0, "", 0.0, None)] * len(table)
    rows_of = list(runs.values())
    for number, predictions in replay(model, episodes, is_bounded):
        found = Prediction(next(iter(model.goals)), 0.0, {}, None)
        for step, row in enumerate(rows_of[number], start=1):
            for _action in range(heard[row]):
                found = next(predictions)
            answers[row] = step, found.goal, round(found.confidence, 6), found.next_action
    return (
        (name, user, *answer, "true" if answer[2] > threshold else "false")
        for name, user, answer in zip(names, users, answers, strict=True)
    )


def known_as(model: Model, label: str) -> str:
    """The label itself or, if training folded such content into "any row of this list", that family."""
    action = None if label in model.action_codes else Action.parse(label)
    if action is None:
        return label
    history = model.open_world.vocabulary if model.open_world else ()
    return known_form([label, *(form.canonical for form in forms_of(action)[1:])], model.action_codes, history)


def cautions(model: Model, table: FileTable, profiles: Mapping[str, Profile]) -> Iterator[str]:
    """Signs that the model and the files do not belong together."""
    if len(table) and not any(known_as(model, label) in model.action_codes for label in set(table.columns["action"])):
        yield f"The model has seen none of the actions in {table.path}."
    own = [profiles.get(user, {}) for user in set(table.columns["user"])]
    unknown = [attribute.name for attribute in model.attributes if all(attribute.code(profile) < 0 for profile in own)]
    if own and unknown:
        yield f"Nobody has a known value for {listed(unknown)}, so the model cannot use it. Profiles come from --users."
