"""One split: train a family of methods, and replay the held-out episodes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from trainer.evaluation.answers import PrefixAnswers
from trainer.evaluation.methods import BASELINES, METHODS
from trainer.fitting import fit, fit_stages
from trainer.runtime.arrays import Floats, ranges
from trainer.runtime.episodes import Episode
from trainer.runtime.model import Model
from trainer.runtime.predictor import predict


@dataclass(frozen=True)
class SplitRun:
    known: Sequence[Episode]
    asked: Sequence[Episode]
    goals: Sequence[str]
    steps: int
    seed: int

    def run(self, names: Sequence[str]) -> dict[str, PrefixAnswers]:
        """The answers of methods that all belong to one family."""
        if METHODS[names[0]].family == BASELINES:
            return dict(self._classify(names))
        return {name: self._replay(model) for name, model in fit_family(self.known, names, self.seed).items()}

    def _replay(self, model: Model) -> PrefixAnswers:
        judged = [replace(episode, actions=episode.actions[: self.steps]) for episode in self.asked]
        goals, confidence, next_right = [], [], []
        for episode, predictions in zip(self.asked, predict(model, judged), strict=True):
            for step, prediction in enumerate(predictions, 1):
                goals.append(prediction.goal)
                confidence.append(prediction.confidence)
                has_next = step < len(episode.actions)
                next_right.append(prediction.next_action == episode.actions[step] if has_next else np.nan)
        return self._answers(goals, np.array(confidence), np.array(next_right, dtype=float))

    def _classify(self, names: Sequence[str]) -> Iterator[tuple[str, PrefixAnswers]]:
        from trainer.evaluation.baselines import Baselines  # scikit-learn takes a second to load.

        baselines = Baselines(self.known, self.asked, self.steps)
        for name in names:
            learner, _, features = name.partition("-")
            goals, confidence = baselines.answer(learner, with_trigrams=features == "trigrams")
            yield name, self._answers(goals, confidence, np.full(len(goals), np.nan))

    def _answers(self, goals: Sequence[str], confidence: Floats, next_right: Floats) -> PrefixAnswers:
        numbers: dict[str | None, int] = {goal: number for number, goal in enumerate(self.goals)}
        lengths = np.array([min(len(episode.actions), self.steps) for episode in self.asked])
        return PrefixAnswers(
            step=ranges(np.ones_like(lengths), lengths),
            truth=np.repeat([numbers[episode.goal] for episode in self.asked], lengths),
            goal=np.array([numbers[goal] for goal in goals]),
            confidence=confidence,
            next_right=next_right,
        )


def fit_family(episodes: Sequence[Episode], names: Sequence[str], seed: int) -> dict[str, Model]:
    """A model for each name. A tree's three stages come from one search."""
    first = METHODS[names[0]]
    if len(names) == 1:
        method = names[0].removesuffix("-unpruned")
        return {names[0]: fit(episodes, method, prune=first.variant != "unpruned", seed=seed, stream=False)}
    stages = fit_stages(episodes, f"{first.family}-tree", seed=seed)
    return {name: getattr(stages, METHODS[name].variant) for name in names}
