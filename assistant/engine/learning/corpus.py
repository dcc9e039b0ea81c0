"""Reads the store as episodes to learn from, with the clues that find each taught step's control again."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from assistant.capture.actions import Action, Role
from assistant.engine.hints.step import Step, TaughtClues, TaughtControl, is_moving_about, is_preparation, join_steps
from assistant.engine.learning.any_row import chosen_family, fold_examples
from assistant.engine.procedures.mending import mend_examples
from assistant.engine.procedures.stored import stored_procedures
from db.queries.sequences import StoredSequence, read_clues, read_families, read_sequences
from db.store import Store
from trainer.runtime.episodes import Episode

_MOST_COMPARED = 10
_Clues = dict[str, dict[str, list[dict[str, Any]]]]


class TrainingData(NamedTuple):
    episodes: list[Episode]
    clues: TaughtClues
    families: Mapping[str, str]
    """The "any row" that could stand for each label."""
    renames: Mapping[str, str]
    """The present label of each legacy label in the examples."""


def load_corpus(store: Store, most_history: int | None = None, unfolded: Collection[str] = ()) -> list[Episode]:
    return corpus_of(store, read_sequences(store, most_history=most_history), unfolded).episodes


def corpus_of(
    store: Store, sequences: Sequence[StoredSequence], unfolded: Collection[str] = (), mended: bool = True
) -> TrainingData:
    """`unfolded` holds the tokens of content that must stay itself in history, such as a guide's steps.

    Unless `mended` is false, the examples of a task are as its approved procedure mends them.
    """
    stored = read_clues(store)
    labels = set().union(*(each.labels for each in sequences))
    ignored = {label for label in labels if is_moving_about(Action.parse(label))}
    episodes: list[Episode] = []
    taught: dict[int, list[Mapping[str, Any] | None]] = {}
    for each in sequences:
        actions = [label for label in each.labels if label not in ignored] if ignored else each.labels
        if each.goal is not None and (found := stored.get(each.recording)):
            numbered = zip(each.sequence_numbers, each.labels, strict=True)
            noted = [(label, found.get(str(number))) for number, label in numbered]
            steps = [(label, note) for label, note in noted if label not in ignored and not (note or {}).get("undone")]
            actions = [label for label, _ in steps]
            taught |= {len(episodes): [note for _, note in steps]} if steps else {}
        if actions:
            episodes.append(Episode(each.person, each.goal, actions, each.profile))
    notes = [
        (label, note)
        for at, own in taught.items()
        for label, note in zip(episodes[at].actions, own, strict=True)
        if note is not None
    ]
    renames = _present_names(store, notes)
    in_examples = {
        label: renames[label] for each in episodes if each.goal for label in each.actions if label in renames
    }
    if renames:
        episodes = [replace(each, actions=[renames.get(label, label) for label in each.actions]) for each in episodes]
    _add_remembered_settings(episodes, taught)
    families = read_families(store)
    if unfolded:
        labels = {label for label in labels if store.key.token(label) not in unfolded}
        families = {label: family for label, family in families.items() if label in labels}
    families = {label: family for label in labels if (family := chosen_family(label))} | families
    records = {label: note.get("is_record", False) for label, note in notes}
    for label, note in notes:
        if "onto" in note and (drag := Action.parse(label)) and drag.onto:
            records[drag.onto.canonical] = note["onto"].get("is_record", False)
    episodes = fold_content(episodes, families, records)
    _name_unnamed_steps(episodes, taught)
    clues = _agreed_clues(episodes, taught)
    for task, procedure in stored_procedures(store).items() if mended else ():
        if places := [at for at, episode in enumerate(episodes) if episode.goal == task]:
            examples = mend_examples(procedure, [episodes[at].actions for at in places], families)
            for at, actions in zip(places, examples, strict=True):
                episodes[at] = replace(episodes[at], actions=actions)
            used = set().union(*examples)
            clues[task] = {label: uses for label, uses in clues.get(task, {}).items() if label in used}
            clues[task] |= procedure.as_asked().controls
    _drop_preparations(episodes, clues, lambda label: store.key.token(label) in unfolded)
    return TrainingData(episodes, clues, families, in_examples)


def fold_content(
    episodes: list[Episode], families: Mapping[str, str], records: Mapping[str, bool] | None = None
) -> list[Episode]:
    """Apply the rule for "any row" goal by goal. History keeps only the members that some goal keeps.

    `records` says which labels were taught as one of the person's records. Of the others, rows and cells count as such.
    """
    if not families:
        return episodes

    def is_record(label: str) -> bool:
        if records and label in records:
            return records[label]
        action = Action.parse(label)
        return action is None or action.role in (Role.ROW, Role.CELL)

    by_goal = defaultdict(list)
    for at, episode in enumerate(episodes):
        if episode.goal is not None:
            by_goal[episode.goal].append(at)
    folded: dict[int, list[str]] = {}
    for places in by_goal.values():
        folded |= zip(places, fold_examples([episodes[at].actions for at in places], families, is_record), strict=True)
    kept = set().union(*folded.values())
    any_row = {label: family for label, family in families.items() if label not in kept}
    return [
        replace(episode, actions=folded.get(at) or [any_row.get(label, label) for label in episode.actions])
        for at, episode in enumerate(episodes)
    ]


def _present_names(store: Store, notes: Sequence[tuple[str, Mapping[str, Any]]]) -> dict[str, str]:
    """The taught steps' labels by their legacy labels and tokens, so that examples and history under those count.

    A right-click's legacy name is that of a plain click, which is still in use, so gestures are left alone.
    """
    present = {label for label, _ in notes}
    renames = {}
    for label, note in notes:
        legacy, action = note.get("legacy"), Action.parse(label)
        if legacy and legacy not in present and action and not action.gesture:
            renames[legacy] = renames[store.key.token(legacy)] = label
    return renames


def _add_remembered_settings(episodes: list[Episode], taught: Mapping[int, list[Mapping[str, Any] | None]]) -> None:
    """Give a person's later examples the states and values that they set in their first, if they set none there.

    A dialog often remembers its settings, so that the author ticks a box only once. It is a step all the same.
    """
    firsts: dict[tuple[str, str | None], int] = {}
    for at, notes in taught.items():
        first = firsts.setdefault((episodes[at].user, episodes[at].goal), at)
        shown, labels = episodes[first].actions, list(episodes[at].actions)
        touched = {action.control for action in map(Action.parse, labels) if action}
        settings = {
            action.control: index for index, action in enumerate(map(Action.parse, shown)) if action and action.value
        }
        for control, index in sorted(settings.items(), key=lambda each: each[1]):
            following = next((label for label in shown[index + 1 :] if labels.count(label) == 1), None)
            # Another way may do without that dialog.
            is_passed = any((other.app, other.path[:1]) == (control.app, control.path[:1]) for other in touched)
            if following and is_passed and control not in touched:
                tab = Action.parse(shown[index - 1]) if index and shown[index - 1] not in labels else None
                start, place = index - 1 if tab and tab.role is Role.TAB else index, labels.index(following)
                labels[place:place], notes[place:place] = shown[start : index + 1], taught[first][start : index + 1]
        episodes[at] = replace(episodes[at], actions=labels)


def _name_unnamed_steps(episodes: list[Episode], taught: Mapping[int, list[Mapping[str, Any] | None]]) -> None:
    """Give an unnamed step the name that another example has in its place, or else the earliest example's number."""

    def is_unnamed(label: str) -> bool:
        return (action := Action.parse(label)) is not None and action.role is Role.UNKNOWN

    by_goal = defaultdict(list)
    for at in taught:
        by_goal[episodes[at].goal].append(at)
    for at in taught:
        labels = list(episodes[at].actions)
        for other in by_goal[episodes[at].goal][:_MOST_COMPARED] if any(map(is_unnamed, labels)) else ():
            named, theirs = [None if is_unnamed(label) else label for label in labels], episodes[other].actions
            for _, start, stop, their_start, their_stop in SequenceMatcher(None, named, theirs, False).get_opcodes():
                for here, there in zip(range(start, stop), range(their_start, their_stop), strict=False):
                    is_better = named[here] is None and (other < at or not is_unnamed(theirs[there]))
                    if is_better and stop - start == their_stop - their_start and _may_be(labels[here], theirs[there]):
                        labels[here], taught[at][here] = theirs[there], taught[other][there]
        episodes[at] = replace(episodes[at], actions=labels)


def _may_be(unnamed: str, label: str) -> bool:
    click, action = Action.parse(unnamed), Action.parse(label)
    return bool(
        click and action and click.gesture == action.gesture and action.role not in (Role.SHORTCUT, Role.TYPING)
    )


def _drop_preparations(episodes: list[Episode], clues: _Clues, is_kept: Callable[[str], bool]) -> None:
    """Leave one action for a step, or a click in a field and the typing there would be evidence twice over."""
    actions = {label: Action.parse(label) for label in set().union(*(each.actions for each in episodes))}
    dropped = {label for label, action in actions.items() if is_preparation(action) and not is_kept(label)}
    for goal, labels in {(each.goal, tuple(each.actions)) for each in episodes if each.goal and dropped}:
        steps = join_steps(Step(label, actions[label]) for label in labels)
        for before, step in zip((None, *steps), steps, strict=False):
            # Keys that were pressed before the click in a field must not seem to be for that field.
            dropped -= {step.token, *(step.lead_in[:1] if before and is_preparation(before.action) else ())}
            if step.overwrites and (uses := clues.get(goal, {}).get(step.token)):
                clues[goal][step.token] = [use | {"overwrites": True} for use in uses]
    if dropped:
        left = (replace(each, actions=[label for label in each.actions if label not in dropped]) for each in episodes)
        episodes[:] = [each for each in left if each.actions]
        for goal, noted in clues.items():
            clues[goal] = {label: uses for label, uses in noted.items() if label not in dropped}


def _agreed_clues(episodes: Sequence[Episode], taught: Mapping[int, Iterable[Mapping[str, Any] | None]]) -> _Clues:
    found: dict[tuple[str, str], dict[int, list[TaughtControl]]] = defaultdict(lambda: defaultdict(list))
    for at, notes in taught.items():
        times: Counter[str] = Counter()
        for label, note in zip(episodes[at].actions, notes, strict=True):
            if note is not None:
                found[str(episodes[at].goal), label][times[label]].append(TaughtControl.from_json(note))
                times[label] += 1
    clues: _Clues = defaultdict(dict)
    for (goal, label), uses in found.items():
        clues[goal][label] = [TaughtControl.shared(examples).to_json() for examples in uses.values()]
    return dict(clues)
