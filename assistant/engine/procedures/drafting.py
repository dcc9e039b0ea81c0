"""Turns what was shown into steps for the author to review."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from assistant.capture.actions import OFF, ON, Action
from assistant.capture.events import Event, Picture
from assistant.engine.hints.library import renamed_wordings
from assistant.engine.hints.step import Illustration, Step, TaughtControl, is_moving_about, join_steps, telling_aliases
from assistant.engine.learning.any_row import forms_of
from assistant.engine.learning.corpus import corpus_of
from assistant.engine.procedures.mending import likeness
from assistant.engine.procedures.procedure import (
    MAX_NOTE,
    MAX_STEPS,
    MAX_WORDING,
    Procedure,
    ProcedureStep,
    StepPicture,
    picture_name,
)
from assistant.engine.procedures.starting import is_address, starting_place
from assistant.errors import UserError
from db.queries.goals import list_examples, read_wordings
from db.queries.pictures import example_pictures
from db.queries.sequences import StoredSequence, read_clues, read_sequences
from db.schema import Source
from db.store import Store

_MOST_COMPARED = 30
"""Different examples, the commonest first, among which the most typical is sought."""


class Shown(NamedTuple):
    """An action as it was taught."""

    label: str
    control: Mapping[str, Any] | None = None
    picture: Illustration | None = None


class Illustrated(NamedTuple):
    procedure: Procedure
    pngs: Mapping[str, bytes] = {}
    """By name."""


def draft_procedure(store: Store, task: str, author: str, latest: bool = False) -> tuple[Illustrated, str]:
    """The steps of the most typical example or the latest, and whose it is. The author's own examples come first."""
    sequences = read_sequences(store, goals=[task])
    corpus = corpus_of(store, sequences, mended=False)
    # The corpus leaves out an example that only scrolls.
    sequences = [each for each in sequences if not all(is_moving_about(Action.parse(label)) for label in each.labels)]
    if not sequences:
        raise UserError(f"“{task}” has no example to take its steps from. Teach it once more.")
    own = [at for at, each in enumerate(sequences) if each.person == author] or list(range(len(sequences)))
    folded = [tuple(episode.actions) for episode in corpus.episodes]
    usual = _most_typical([folded[at] for at in own])
    # Folding has made examples equal by filling in names and remembered settings. Take one that had them itself.
    chosen = max(
        (at for at in own if folded[at] == usual), key=lambda at: (len({*usual} & {*sequences[at].labels}), at)
    )
    chosen = own[-1] if latest else chosen
    example = sequences[chosen]
    notes = read_clues(store).get(example.recording, {})
    steps, pngs = steps_of_shown(_shown_in(store, task, example, notes))
    if len(steps) > MAX_STEPS:
        raise UserError(f"A task can have {MAX_STEPS} steps at most. Trim the example under Examples, or split it.")
    wordings = renamed_wordings(read_wordings(store), corpus.renames).get(task, {})
    clues, uses, drafted = corpus.clues.get(task, {}), Counter[str](), []
    for shown in steps:
        # Only the examples tell which end of a drag is the record, or that a button is named after one.
        action = shown.action
        is_told = action and (action.onto or not (shown.record or shown.label in folded[chosen]))
        forms = [form.canonical for form in forms_of(action)[1:]] if action and is_told else []
        step = shown.but(general=next((form for form in forms if form in folded[chosen]), ""))
        is_any = step.label not in folded[chosen] and step.any_label in folded[chosen]
        label = step.any_label if is_any else step.label
        agreed = clues.get(label, ())[uses[label] :]
        uses[label] += 1
        worded = step.but(is_any_record=is_any, words=wordings.get(label, "")[:MAX_WORDING])
        with_agreed = worded.but(control=agreed[0]) if agreed else worded
        drafted.append(with_agreed if with_agreed.record == worded.record or not is_any else worded)
    address = notes.get(str(example.sequence_numbers[0]), {}).get("address", "")[:MAX_NOTE]
    start = address if is_address(address) else starting_place(step.action for step in drafted)
    return Illustrated(Procedure(steps=tuple(drafted), start=start), pngs), example.person


def steps_of_events(
    events: Iterable[Event], pictures: Iterable[Picture]
) -> tuple[list[ProcedureStep], dict[str, bytes]]:
    taken = {picture.time: Illustration(picture.png, picture.control) for picture in pictures}

    def control(event: Event) -> dict[str, Any] | None:
        aliases = tuple(each.canonical for each in telling_aliases(event))
        return TaughtControl(event.clues, aliases).to_json() if event.clues else None

    return steps_of_shown([Shown(event.action.canonical, control(event), taken.get(event.time)) for event in events])


def steps_of_shown(shown: Sequence[Shown]) -> tuple[list[ProcedureStep], dict[str, bytes]]:
    """One step for each thing to do, and the pictures that the steps name."""
    numbered = (
        Step(str(at), Action.parse(each.label), TaughtControl.from_json(each.control).clues if each.control else None)
        for at, each in enumerate(shown)
    )
    steps, pngs = [], {}
    for joined in join_steps(numbered):
        whole, parts = shown[int(joined.token)], [shown[int(at)] for at in joined.lead_in]
        taken = next((each.picture for each in (whole, *reversed(parts)) if each.picture), None)
        picture = StepPicture(name=picture_name(taken.png), control=taken.control) if taken else None
        if picture and taken:
            pngs[picture.name] = taken.png
        # A value that was set and then corrected is a slip.
        lead_in = tuple(each.label for each in parts if not (action := Action.parse(each.label)) or not action.value)
        step = ProcedureStep(label=whole.label, lead_in=lead_in, control=whole.control, overwrites=joined.overwrites)
        first = next((action for each in parts if (action := Action.parse(each.label)) and action.value), None)
        steps.append(step.but(picture=picture, was_put_back=are_opposites(first, joined.action)))
    return steps, pngs


def are_opposites(one: Action | None, other: Action | None) -> bool:
    """Whether one switches a control on and the other switches it off."""
    return bool(one and other and one.control == other.control and {one.value, other.value} == {ON, OFF})


def _most_typical(examples: Sequence[tuple[str, ...]]) -> tuple[str, ...]:
    """The medoid: the one that is most like all of them together. Of equals, the shortest."""
    counts = Counter(examples).most_common(_MOST_COMPARED)
    return max(
        (example for example, _ in counts),
        key=lambda one: (round(sum(count * likeness(one, other) for other, count in counts), 6), -len(one)),
    )


def _shown_in(store: Store, task: str, example: StoredSequence, notes: Mapping[str, Any]) -> list[Shown]:
    """A study's pictures were taken for the study alone."""
    numbers = example.sequence_numbers
    taught = (each for each in list_examples(store, task) if each.source == Source.TAUGHT)
    stored = next((e for e in taught if e.recording == example.recording and e.first <= numbers[0] <= e.last), None)
    pictures = example_pictures(store, stored.id) if stored else {}
    return [
        Shown(
            label,
            TaughtControl.from_json(notes[str(number)]).to_json() if str(number) in notes else None,
            Illustration(*pictures[number]) if number in pictures else None,
        )
        for number, label in zip(numbers, example.labels, strict=True)
        if not notes.get(str(number), {}).get("undone")
    ]
