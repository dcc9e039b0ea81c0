"""Scores the live predictor as a desktop meets it: one unbroken stream a person, with untaught work in it."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from trainer.evaluation.methods import BASELINES, METHODS, chosen_methods
from trainer.evaluation.protocol import check_options, run_tasks, split_episodes
from trainer.fitting import fit
from trainer.report.page import Block, Paragraph, Report, Section, Table, decimal
from trainer.runtime.episodes import Episode, Profile
from trainer.runtime.errors import TrainerError
from trainer.runtime.model import Model
from trainer.runtime.predictor import predict

UNTAUGHT_SHARE = 0.3


class PersonStream(NamedTuple):
    user: str
    profile: Profile
    actions: list[str]
    goals: list[str | None]  # Of each action; None where it is untaught.


class StreamScore(NamedTuple):
    """Shares of actions. An answer is shown when its confidence exceeds the threshold."""

    shown: float
    precision: float  # Right, of those shown.
    helped: float  # Shown and right, of taught goals' actions.
    false: float  # Shown, of untaught actions.


class StreamRow(NamedTuple):
    method: str
    profile: str
    shown: float
    precision: float
    helped: float
    false: float


@dataclass(frozen=True)
class StreamEvaluation:
    scores: dict[tuple[str, bool], StreamScore]  # By method, and whether the predictor had the person's profile.
    splits: int
    threshold: float
    people: int

    def rows(self) -> list[StreamRow]:
        return [
            StreamRow(name, "with" if has_profile else "without", *(round(value, 4) for value in score))
            for (name, has_profile), score in self.scores.items()
        ]

    def summary(self) -> str:
        width = max(len(name) for name, _ in [("method", True), *self.scores])
        table = [StreamRow._fields, *((*row[:2], *map(decimal, row[2:])) for row in self.rows())]
        return "\n".join(
            f"{name:<{width}}  {profile:<7}" + "".join(f"{cell:>11}" for cell in cells)
            for name, profile, *cells in table
        ).replace("–", "-")

    def cautions(self) -> list[str]:
        alone = "All episodes come from one person, so the figures say nothing about anyone else's work."
        return [alone] if self.people == 1 else []

    def html(self) -> str:
        method = (
            f"Each of {self.splits} splits holds people out and leaves {UNTAUGHT_SHARE:.0%} of the goals untaught. A"
            " held-out person's episodes are shuffled into one stream, and the predictor of the live hints follows it."
            f" An answer is shown when its confidence exceeds {self.threshold:.0%}. Precision is the share of shown"
            " answers that are right, helped the share of taught goals' actions that get a right one, and false the"
            " share of untaught actions that get any."
        )
        rows = [[METHODS[row.method].title, row.profile, *map(decimal, row[2:])] for row in self.rows()]
        table = Table([name.capitalize() for name in StreamRow._fields], rows, text_columns=2)
        blocks: list[Block] = [table, *map(Paragraph, [method, *self.cautions()])]
        return Report("Hints in unbroken work", f"People: {self.people:,}", [Section("Results", blocks)]).html()


def evaluate_streams(
    episodes: Iterable[Episode],
    methods: str | Iterable[str] = "auto",
    splits: int = 10,
    threshold: float = 0.7,
    jobs: int | None = None,
    seed: int = 0,
    progress: Callable[[float, str], None] | None = None,
    everyday: Collection[str] = (),
) -> StreamEvaluation:
    """Train as the tray does, unlabelled history included, and follow held-out people with and without profiles."""
    names = [name for name in chosen_methods(methods) if METHODS[name].family != BASELINES]
    if not names:
        raise TrainerError("The baselines cannot follow a stream. Choose among auto and the HMM and CRF methods.")
    check_options(splits, threshold, jobs, seed)
    episodes = [episode for episode in episodes if len(episode.actions)]
    labelled = [episode for episode in episodes if episode.goal]
    if max(Counter(episode.goal for episode in labelled).values(), default=0) < 2:
        raise TrainerError("No goal has two examples, so none can be held out. Show a task again.")
    tasks = [
        partial(_run_split, episodes, name, at, threshold, everyday)
        for name in names
        for at in range(seed, seed + splits)
    ]
    outcomes = iter(run_tasks(tasks, jobs, splits * sum(len(episode.actions) for episode in episodes), progress))
    scores: dict[tuple[str, bool], StreamScore] = {}
    for name in names:
        with_profile, without = zip(*(next(outcomes) for _ in range(splits)), strict=True)
        scores |= {(name, True): mean_score(with_profile), (name, False): mean_score(without)}
    return StreamEvaluation(scores, splits, threshold, len({episode.user for episode in labelled}))


def split_streams(
    episodes: Sequence[Episode], seed: int, examples: int = 0, interleave: bool = False
) -> tuple[list[Episode], list[PersonStream]]:
    """Training episodes and held-out streams. What is not named reaches training as one unlabelled run a person.

    With `examples`, only so many episodes of each goal are named. With `interleave`, half the tasks are broken off.
    """
    rng, labelled = np.random.default_rng(seed), [episode for episode in episodes if episode.goal]
    known, asked = ([labelled[index] for index in part] for part in split_episodes(labelled, seed))
    goals = sorted({str(episode.goal) for episode in labelled})
    order = [goals[at] for at in rng.permutation(len(goals))]
    # A goal that training lacks is untaught in any case, and at least one must be left.
    taught = set(order[round(UNTAUGHT_SHARE * len(goals)) :]) & {episode.goal for episode in known} or {known[0].goal}
    named = [at for at, episode in enumerate(known) if episode.goal in taught]
    if examples:
        shuffled = [named[at] for at in np.random.RandomState(seed).permutation(len(named))]
        named = sorted(at for goal in taught for at in [at for at in shuffled if known[at].goal == goal][:examples])
    is_named, trained = set(named), {episode.user for episode in known}
    held = {episode.user for episode in asked} - trained
    runs = as_streams([episode for at, episode in enumerate(known) if at not in is_named], rng, interleave)
    training = [
        *(known[at] for at in named),
        *(episode for episode in episodes if not episode.goal and episode.user not in held),
        *(Episode(run.user, None, run.actions, run.profile) for run in runs),
    ]
    asked = [episode if episode.goal in taught else replace(episode, goal=None) for episode in asked]
    return training, as_streams(asked, rng, interleave)


def as_streams(episodes: Sequence[Episode], rng: np.random.Generator, interleave: bool = False) -> list[PersonStream]:
    """Each person's episodes, shuffled and joined."""
    by_person: dict[str, list[Episode]] = {}
    for episode in episodes:
        by_person.setdefault(episode.user, []).append(episode)
    streams = []
    for user, own in sorted(by_person.items()):
        queue = [[(action, own[at].goal) for action in own[at].actions] for at in rng.permutation(len(own))]
        steps: list[tuple[str, str | None]] = []
        while queue:
            task = queue.pop()
            is_broken = interleave and queue and len(task) > 2 and rng.random() < 0.5
            steps += task[: len(task) // 2] + queue.pop() + task[len(task) // 2 :] if is_broken else task
        streams.append(PersonStream(user, own[-1].profile, [step[0] for step in steps], [step[1] for step in steps]))
    return streams


def score_answers(
    streams: Sequence[PersonStream], answers: Iterable[tuple[str, float]], threshold: float
) -> StreamScore:
    """`answers` has a goal and a confidence for each action of each stream."""
    truth = [goal for stream in streams for goal in stream.goals]
    shown = [goal if confidence > threshold else None for goal, confidence in answers]
    pairs = list(zip(shown, truth, strict=True))
    return StreamScore(
        _share([bool(goal) for goal in shown]),
        _share([goal == true for goal, true in pairs if goal]),
        _share([goal == true for goal, true in pairs if true]),
        _share([bool(goal) for goal, true in pairs if not true]),
    )


def score_model(model: Model, streams: Sequence[PersonStream], threshold: float) -> StreamScore:
    found = predict(model, [Episode(each.user, None, each.actions, each.profile) for each in streams], bounded=False)
    return score_answers(streams, ((each.goal, each.confidence) for own in found for each in own), threshold)


def mean_score(scores: Sequence[StreamScore]) -> StreamScore:
    """Means over splits. Precision is pooled, so that a split that shows little counts for little."""
    means = [_share([value for value in column if not math.isnan(value)]) for column in zip(*scores, strict=True)]
    right = sum(score.precision * score.shown for score in scores if score.shown)
    return StreamScore(*means)._replace(precision=right / len(scores) / means[0] if means[0] else math.nan)


def _run_split(
    episodes: Sequence[Episode], name: str, seed: int, threshold: float, everyday: Collection[str]
) -> tuple[StreamScore, StreamScore]:
    training, streams = split_streams(episodes, seed)
    model = fit(training, name.removesuffix("-unpruned"), prune=METHODS[name].variant != "unpruned", everyday=everyday)
    anonymous = [stream._replace(profile={}) for stream in streams]
    return score_model(model, streams, threshold), score_model(model, anonymous, threshold)


def _share(values: Sequence[float]) -> float:
    return sum(values) / len(values) if values else math.nan
