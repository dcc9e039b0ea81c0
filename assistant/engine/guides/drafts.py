"""Making a guide. The author reviews a draft, and the process that fits the guide is given that draft alone."""

import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from assistant.capture.actions import Action
from assistant.capture.events import RunningApp
from assistant.capture.observe.privacy import is_site
from assistant.engine.guides.installed import (
    MAX_PICTURES_BYTES,
    Edition,
    GuideNotes,
    NeededApp,
    guide_identity,
    write_guide,
)
from assistant.engine.guides.withholding import Identity, remember_choices, were_withheld
from assistant.engine.hints.library import renamed_wordings
from assistant.engine.hints.step import TaughtClues
from assistant.engine.learning.corpus import corpus_of
from assistant.engine.learning.everyday import everyday_actions
from assistant.engine.procedures.procedure import MAX_WORDING, Procedure, ProcedureStep
from assistant.engine.procedures.stored import stored_procedures
from assistant.errors import UserError
from assistant.jobs import Job
from db.deletion.copies import note_export
from db.keys import is_token
from db.queries.goals import goal_ids, read_wordings
from db.queries.procedures import read_procedure_picture
from db.queries.sequences import read_sequences
from db.store import Store
from db.tabular.episodes import MAX_NAME_LENGTH
from trainer.runtime.episodes import Episode
from trainer.runtime.trees.attributes import value_key

FEWEST_PEOPLE = 5
"""An attribute value that fewer people have could point at one of them."""


class NameKind(StrEnum):
    TASK = "task"
    STEP = "step"
    WORDING = "wording"
    CLUE = "clue"
    """A heading, row, list or shortcut by which a step's control is found."""
    VALUE = "value"
    PICTURE = "picture"


class Name(NamedTuple):
    """Something readable in a guide."""

    kind: NameKind
    text: str
    attribute: str = ""
    """The attribute of a value."""


@dataclass(frozen=True)
class Draft:
    episodes: Sequence[Episode]
    wordings: Mapping[str, Mapping[str, str]]
    families: Mapping[str, str]
    """What stands in for a piece of content that is withheld."""
    unreadable_steps: int = 0
    """How many steps were left out because their names are scrambled."""
    clues: TaughtClues = field(default_factory=dict)
    procedures: Mapping[str, Procedure] = field(default_factory=dict)
    pictures: Mapping[str, str] = field(default_factory=dict)
    """What the review calls each picture, by its name."""
    withheld: frozenset[Name] = frozenset()
    source: "Draft | None" = None
    """The draft from which they were withheld."""

    @property
    def whole(self) -> "Draft":
        return self.source or self

    @property
    def tasks(self) -> list[str]:
        return sorted({str(episode.goal) for episode in self.episodes})

    def names(self) -> list[Name]:
        """Every name that the guide will hold, beside its title and the applications named in its steps."""
        steps = dict.fromkeys(label for episode in self.episodes for label in episode.actions)
        values = dict.fromkeys(pair for episode in self.episodes for pair in episode.profile.items())
        wordings = dict.fromkeys(text for texts in self.used_wordings().values() for text in texts.values())
        wordings |= dict.fromkeys(text for each in self.procedures.values() for text in _written_in(each) if text)
        return [
            *(Name(NameKind.TASK, goal) for goal in self.tasks),
            *(Name(NameKind.STEP, label) for label in steps),
            *(Name(NameKind.WORDING, text) for text in wordings),
            *(Name(NameKind.CLUE, text) for text in dict.fromkeys(_texts_in(self._clue_notes()))),
            *(Name(NameKind.VALUE, value, attribute) for attribute, value in sorted(values)),
            *(Name(NameKind.PICTURE, self.pictures[name]) for name in self.picture_names()),
        ]

    def picture_names(self) -> list[str]:
        return list(dict.fromkeys(name for each in self.procedures.values() for name in each.picture_names))

    def used_wordings(self) -> dict[str, dict[str, str]]:
        used: dict[str, dict[str, str]] = defaultdict(dict)
        for episode in self.episodes:
            for label, text in self.wordings.get(str(episode.goal), {}).items():
                if label in episode.actions:
                    used[str(episode.goal)][label] = text[:MAX_WORDING]
        return dict(used)

    def without(self, withheld: Collection[Name]) -> "Draft":
        """A withheld piece of content becomes "any of its kind", unless that is withheld too."""

        def stand_in(label: str) -> str | None:
            forms = (label, self.families.get(label, label))
            return next(
                (form for form in forms if not is_token(form) and Name(NameKind.STEP, form) not in withheld), None
            )

        kept = {label: stand_in(label) for label in {label for episode in self.episodes for label in episode.actions}}
        episodes = [
            replace(
                episode,
                actions=[form for label in episode.actions if (form := kept[label])],
                profile={
                    a: value for a, value in episode.profile.items() if Name(NameKind.VALUE, value, a) not in withheld
                },
            )
            for episode in self.episodes
            if Name(NameKind.TASK, str(episode.goal)) not in withheld
        ]
        wordings = {
            goal: {
                label: text
                for label, text in texts.items()
                if Name(NameKind.WORDING, text[:MAX_WORDING]) not in withheld
            }
            for goal, texts in self.wordings.items()
        }
        # Last, because dropping an emptied episode may leave a value with too few people.
        common = _without_rare_values([episode for episode in episodes if episode.actions])
        procedures = {
            goal: procedure
            for goal in sorted({str(episode.goal) for episode in common} & self.procedures.keys())
            if (procedure := self._procedure_without(self.procedures[goal], kept, withheld))
        }
        clues = self._clues_for(common, kept, withheld)
        left = replace(self, episodes=common, wordings=wordings, clues=clues, procedures=procedures)
        return replace(left, withheld=self.withheld.union(withheld), source=self.whole)

    def _procedure_without(
        self, procedure: Procedure, kept: Mapping[str, str | None], withheld: Collection[Name]
    ) -> Procedure | None:
        """A step whose name is withheld loses its picture, which shows that name. With words it stays, as manual."""
        secret = _secret_texts(withheld)

        def texts(part: Procedure | ProcedureStep, *fields: str) -> dict[str, str]:
            return {name: "" for name in fields if Name(NameKind.WORDING, getattr(part, name)) in withheld}

        def reduced(step: ProcedureStep) -> ProcedureStep:
            label = kept.get(step.label) or ""
            is_hidden = step.picture and Name(NameKind.PICTURE, self.pictures[step.picture.name]) in withheld
            return step.but(
                label=label,
                lead_in=tuple(filter(None, map(kept.get, step.lead_in))) if label else (),
                control=_without_texts(step.control, secret) if label else None,
                picture=None if is_hidden or label != step.label else step.picture,
                **texts(step, "words", "note", "warning"),
            )

        steps = tuple(step for step in map(reduced, procedure.steps) if step.label or step.words)
        return procedure.but(steps=steps, **texts(procedure, "description", "start")) if steps else None

    def _clue_notes(self) -> list[Mapping[str, Any]]:
        controls = (*self.clues.values(), *(procedure.controls for procedure in self.procedures.values()))
        return [note for steps in controls for uses in steps.values() for note in uses]

    def _clues_for(
        self, episodes: Iterable[Episode], kept: Mapping[str, str | None], withheld: Collection[Name]
    ) -> TaughtClues:
        secret = _secret_texts(withheld)
        used = {(episode.goal, label) for episode in episodes for label in episode.actions}
        clues: dict[str, dict[str, list[Any]]] = defaultdict(dict)
        for goal, steps in self.clues.items():
            for label, uses in steps.items():
                if (form := kept.get(label)) and (goal, form) in used and (form == label or form not in steps):
                    clues[goal][form] = _without_texts(list(uses), secret)
        return dict(clues)

    def needed_apps(self, running: Iterable[RunningApp]) -> tuple[NeededApp, ...]:
        """Version and language are known only of an application that is running."""
        labels = {label for episode in self.episodes for label in episode.actions}
        names = sorted({action.app for label in labels if (action := Action.parse(label)) and action.app.strip("* ")})
        here = {app.name: app for app in running}
        return tuple(
            NeededApp(name=name, version=here[name].version, language=here[name].language)
            if name in here
            else NeededApp(name=name, is_site=is_site(name))
            for name in names
        )


def draft_guide(store: Store, goals: Collection[str]) -> Draft:
    """The examples of these goals by people who agreed to sharing: no history, no scrambled name, no rare value.

    Whatever was withheld from an earlier guide is withheld from this one.
    """
    found = read_sequences(store, goals=goals, shared_only=True)
    episodes, clues, families, renames = corpus_of(store, found)
    procedures = {goal: each.as_asked() for goal, each in stored_procedures(store, shared_only=True).items()}
    pictures = {
        step.picture.name: f"{goal}, step {number}"
        for goal, procedure in procedures.items()
        for number, step in enumerate(procedure.steps, 1)
        if step.picture
    }
    wordings = renamed_wordings(read_wordings(store), renames)
    draft = Draft(episodes, wordings, families, 0, clues, procedures, pictures).without(())
    if lost := sorted(set(goals) - {episode.goal for episode in draft.episodes}):
        raise UserError(
            f"“{lost[0]}” has no example that can be shared: its steps are scrambled, or its people did not agree "
            "to sharing. Teach it once more."
        )
    steps_before, steps_after = (sum(len(each.actions) for each in some) for some in (episodes, draft.episodes))
    whole = replace(draft, unreadable_steps=steps_before - steps_after, source=None)
    withheld = were_withheld(store, _identities(store, whole))
    return whole.without(withheld) if withheld else whole


def draft_picture(store: Store, draft: Draft, name: Name) -> bytes | None:
    """The PNG for which a name in the review stands, if it is a picture's."""
    named = (each for each, text in draft.pictures.items() if name == Name(NameKind.PICTURE, text))
    return next((read_procedure_picture(store, each) for each in named), None)


def guide_title(typed: str) -> str:
    title = typed.strip()
    if not 0 < len(title) <= MAX_NAME_LENGTH:
        raise UserError(f"A guide needs a title of 1 to {MAX_NAME_LENGTH} characters.")
    return title


def export_guide(store: Store, draft: Draft, title: str, apps: Iterable[NeededApp], path: Path) -> Edition:
    """Fit and write the guide, in another process. It takes seconds."""
    if not draft.episodes:
        raise UserError("No step is left to share.")
    title = guide_title(title)
    edition = Edition(id=guide_identity(store, title), title=title, exported_at=time.time(), apps=tuple(apps))
    numbers = {code: str(number) for number, code in enumerate(dict.fromkeys(each.user for each in draft.episodes))}
    episodes = [replace(each, user=numbers[each.user]) for each in draft.episodes]
    notes = GuideNotes(guide=edition, wordings=draft.used_wordings(), clues=draft.clues).model_dump()
    notes["procedures"] = {
        goal: procedure.model_dump(mode="json", exclude_defaults=True) for goal, procedure in draft.procedures.items()
    }
    pngs = {name: read_procedure_picture(store, name) or b"" for name in draft.picture_names()}
    if not all(pngs.values()):
        raise UserError("A task was edited while you reviewed the guide. Share it again.")
    if sum(map(len, pngs.values())) > MAX_PICTURES_BYTES:
        raise UserError(f"A guide holds {MAX_PICTURES_BYTES >> 20} MiB of pictures at most. Share fewer tasks in each.")
    _remember(store, draft)
    Job(partial(_fit_guide, episodes, notes, pngs, path)).run()
    note_export(store, path, numbers)
    return edition


def _identities(store: Store, whole: Draft) -> dict[Name, Identity]:
    """Of every name that the guide may hold, also of those that would only stand in for a withheld one."""
    ids, places = goal_ids(store), defaultdict[Name, list[str]](list)
    for goal in whole.tasks:
        found = [(Name(NameKind.TASK, goal), "name"), *_placed_in(whole, goal)]
        for name, place in found:
            places[name].append(f"{ids.get(goal, goal)} {place}")
    stand_ins = (Name(NameKind.STEP, label) for label in whole.families.values())
    pngs = {Name(NameKind.PICTURE, text): png for png, text in whole.pictures.items()}
    return {
        name: Identity(pngs.get(name) or _content(name), tuple(places.get(name, ())))
        for name in (*whole.names(), *stand_ins, *places)
    }


def _content(name: Name) -> str:
    return f"{name.kind} {name.attribute} = {name.text}"


def _placed_in(whole: Draft, goal: str) -> Iterator[tuple[Name, str]]:
    """The task's texts and pictures, each with a place that does not change when steps are moved."""
    texts = [(text[:MAX_WORDING], f"words {label}") for label, text in whole.wordings.get(goal, {}).items()]
    if procedure := whole.procedures.get(goal):
        texts += [(procedure.description, "description"), (procedure.start, "start")]
        for step in procedure.steps:
            label = step.any_label
            texts += [(getattr(step, part), f"{part} {label}") for part in ("words", "note", "warning")]
            if step.picture:
                yield Name(NameKind.PICTURE, whole.pictures[step.picture.name]), f"picture {label}"
    yield from ((Name(NameKind.WORDING, text), place) for text, place in texts if text)


def _remember(store: Store, draft: Draft) -> None:
    """The pictures and clues that went with a withheld step are withheld in their own right: they may outlast it."""
    whole, shared = draft.whole, set(draft.names())
    identities = _identities(store, whole)
    pictures = {name for goal in draft.tasks for name, _ in _placed_in(whole, goal) if name.kind is NameKind.PICTURE}
    clues = {Name(NameKind.CLUE, text) for text in _secret_texts(draft.withheld)}

    def identified(names: Iterable[Name]) -> list[Identity]:
        return [identities.get(name) or Identity(_content(name)) for name in names]

    remember_choices(store, identified((draft.withheld | pictures | clues) - shared), identified(shared))


def _fit_guide(episodes: list[Episode], notes: dict[str, Any], pngs: Mapping[str, bytes], path: Path) -> None:
    from trainer.fitting import fit

    model = fit(episodes, fewest_people=FEWEST_PEOPLE, everyday=everyday_actions(episodes))
    write_guide(path, model.with_notes(notes), pngs, is_shared=True)


def _written_in(procedure: Procedure) -> list[str]:
    texts = (text for step in procedure.steps for text in (step.words, step.note, step.warning))
    return [procedure.description, procedure.start, *texts]


def _secret_texts(withheld: Collection[Name]) -> set[str]:
    """A withheld step's name goes from the other steps' clues too, such as those of its row's buttons."""
    actions = [Action.parse(name.text) for name in withheld if name.kind is NameKind.STEP]
    secret = {name.text for name in withheld if name.kind in (NameKind.CLUE, NameKind.STEP)}
    return secret | {action.value or action.name for action in actions if action}


def _texts_in(value: Any) -> Iterator[str]:
    """Every text among the values of nested JSON."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        # A layer is one of Foretask's own words.
        for part in (value | {"layer": None}).values() if isinstance(value, dict) else value:
            yield from _texts_in(part)


def _without_texts(value: Any, texts: Collection[str]) -> Any:
    def is_kept(part: Any) -> bool:
        return not (isinstance(part, str) and part in texts)

    if isinstance(value, dict):
        return {key: _without_texts(part, texts) for key, part in value.items() if key == "layer" or is_kept(part)}
    return [_without_texts(part, texts) for part in value if is_kept(part)] if isinstance(value, list) else value


def _without_rare_values(episodes: list[Episode]) -> list[Episode]:
    """Counted goal by goal: a goal's tree would otherwise show the path of the one clerk who showed it."""
    holders = defaultdict(set)
    for episode in episodes:
        for attribute, value in episode.profile.items():
            holders[episode.goal, attribute, value_key(value)].add(episode.user)
    return [
        replace(
            episode,
            profile={
                attribute: value
                for attribute, value in episode.profile.items()
                if len(holders[episode.goal, attribute, value_key(value)]) >= FEWEST_PEOPLE
            },
        )
        for episode in episodes
    ]
