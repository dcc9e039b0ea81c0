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
from assistant.engine.guides.installed import MAX_WORDING, Edition, GuideNotes, NeededApp
from assistant.engine.hints.library import renamed_wordings
from assistant.engine.hints.step import TaughtClues
from assistant.engine.learning.corpus import corpus_of
from assistant.errors import UserError
from assistant.jobs import Job
from db.deletion.copies import note_export
from db.keys import is_token
from db.queries.goals import goal_name, read_wordings
from db.queries.sequences import read_sequences
from db.store import Store
from trainer.runtime.episodes import Episode
from trainer.runtime.trees.attributes import spelling_key, value_key

FEWEST_PEOPLE = 5
"""An attribute value that fewer people have could point at one of them."""


class NameKind(StrEnum):
    TASK = "task"
    STEP = "step"
    WORDING = "wording"
    CLUE = "clue"
    """A heading, row, list or shortcut by which a step's control is found."""
    VALUE = "value"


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

    def names(self) -> list[Name]:
        """Every name that the guide will hold, beside its title and the applications named in its steps."""
        steps = dict.fromkeys(label for episode in self.episodes for label in episode.actions)
        values = dict.fromkeys(pair for episode in self.episodes for pair in episode.profile.items())
        wordings = dict.fromkeys(text for texts in self.used_wordings().values() for text in texts.values())
        return [
            *(Name(NameKind.TASK, goal) for goal in sorted({str(episode.goal) for episode in self.episodes})),
            *(Name(NameKind.STEP, label) for label in steps),
            *(Name(NameKind.WORDING, text) for text in wordings),
            *(Name(NameKind.CLUE, text) for text in dict.fromkeys(_texts_in(self._clue_notes()))),
            *(Name(NameKind.VALUE, value, attribute) for attribute, value in sorted(values)),
        ]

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
        return replace(self, episodes=common, wordings=wordings, clues=self._clues_for(common, kept, withheld))

    def _clue_notes(self) -> list[Mapping[str, Any]]:
        return [note for steps in self.clues.values() for uses in steps.values() for note in uses]

    def _clues_for(
        self, episodes: Iterable[Episode], kept: Mapping[str, str | None], withheld: Collection[Name]
    ) -> TaughtClues:
        """A withheld step's name goes from the other steps' clues too, such as those of its row's buttons."""
        actions = [Action.parse(name.text) for name in withheld if name.kind is NameKind.STEP]
        secret = {name.text for name in withheld if name.kind in (NameKind.CLUE, NameKind.STEP)}
        secret |= {action.value or action.name for action in actions if action}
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
    """The examples of these goals by people who agreed to sharing: no history, no scrambled name, no rare value."""
    found = read_sequences(store, goals=goals, shared_only=True)
    episodes, clues, families, renames = corpus_of(store, found)
    draft = Draft(episodes, renamed_wordings(read_wordings(store), renames), families, clues=clues).without(())
    if lost := sorted(set(goals) - {episode.goal for episode in draft.episodes}):
        raise UserError(
            f"“{lost[0]}” has no example that can be shared: its steps are scrambled, or its people did not agree "
            "to sharing. Teach it once more."
        )
    steps_before, steps_after = (sum(len(each.actions) for each in some) for some in (episodes, draft.episodes))
    return replace(draft, unreadable_steps=steps_before - steps_after)


def export_guide(store: Store, draft: Draft, title: str, apps: Iterable[NeededApp], path: Path) -> None:
    """Fit and write the guide, in another process. It takes seconds."""
    if not draft.episodes:
        raise UserError("No step is left to share.")
    title = goal_name(title)
    # A keyed hash: stable from one edition to the next, and it tells nothing of the key.
    identity = store.key.token(f"guide {spelling_key(title)}").partition(":")[2]
    edition = Edition(id=identity, title=title, exported_at=time.time(), apps=tuple(apps))
    numbers = {code: str(number) for number, code in enumerate(dict.fromkeys(each.user for each in draft.episodes))}
    episodes = [replace(each, user=numbers[each.user]) for each in draft.episodes]
    notes = GuideNotes(guide=edition, wordings=draft.used_wordings(), clues=draft.clues).model_dump()
    Job(partial(_fit_guide, episodes, notes, path)).run()
    note_export(store, path, numbers)


def _fit_guide(episodes: list[Episode], notes: dict[str, Any], path: Path) -> None:
    from trainer.fitting import fit

    fit(episodes).with_notes(notes).save(path)


def _texts_in(value: Any) -> Iterator[str]:
    """Every text among the values of nested JSON."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _texts_in(part)


def _without_texts(value: Any, texts: Collection[str]) -> Any:
    def is_kept(part: Any) -> bool:
        return not (isinstance(part, str) and part in texts)

    if isinstance(value, dict):
        return {key: _without_texts(part, texts) for key, part in value.items() if is_kept(part)}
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
