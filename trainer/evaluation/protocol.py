"""Repeated random splits, every method on each."""

import sys
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from numbers import Real
from typing import Any

from joblib import Parallel, cpu_count, delayed
from threadpoolctl import threadpool_limits

from trainer.evaluation.methods import BASELINES, METHODS, chosen_methods
from trainer.evaluation.results import Evaluation
from trainer.evaluation.trials import SplitRun, fit_family
from trainer.inputs import as_episodes, check_count
from trainer.runtime.arrays import Ints
from trainer.runtime.episodes import Episode
from trainer.runtime.errors import TrainerError
from trainer.splits import folds, holdout

TEST_SHARE = 0.3
MAX_SPLITS = 1000
_WORTH_PROCESSES = 20_000
"""Actions times splits. Below this, starting the workers costs more than they save."""


def evaluate(
    episodes: Iterable[Episode] | Any,
    methods: str | Iterable[str] = "default",
    splits: int = 10,
    steps: int = 10,
    threshold: float = 0.7,
    jobs: int | None = None,
    seed: int = 0,
    progress: Callable[[float, str], None] | None = None,
) -> Evaluation:
    """Train on 70% of the people and ask for the goal after each of the first `steps` actions of the others' episodes.

    Episodes without a goal are left out. `jobs` is the number of processes, by default one a core for all but small
    data; the result does not depend on it.
    """
    names = chosen_methods(methods)
    check_options(splits, threshold, jobs, seed)
    check_count("steps", steps)
    labelled = [each for each in as_episodes(episodes, only_trainable=True) if each.goal and len(each.actions)]
    goals = _goals_to_tell_apart(labelled)
    trials = []
    for split_seed in range(seed, seed + splits):
        known, asked = ([labelled[index] for index in part] for part in split_episodes(labelled, split_seed))
        trials.append(SplitRun(known, asked, goals, steps, split_seed))

    families: dict[str, list[str]] = {}
    for name in names:
        families.setdefault(METHODS[name].family, []).append(name)
    tasks: list[Callable[[], Any]] = [partial(trial.run, family) for trial in trials for family in families.values()]
    drawn = _method_to_draw(names)
    tasks.append(partial(fit_family, labelled, [drawn], seed) if drawn else dict)
    *outcomes, models = run_tasks(tasks, jobs, splits * sum(len(episode.actions) for episode in labelled), progress)

    return Evaluation(
        goals=goals,
        answers={name: [outcome[name] for outcome in outcomes if name in outcome] for name in names},
        model=models.get(drawn),
        people=len({episode.user for episode in labelled}),
        episodes=len(labelled),
        test_share=sum(len(trial.asked) for trial in trials) / (splits * len(labelled)),
        untrained_goals=sorted({goal for trial in trials for goal in _goals(trial.asked) - _goals(trial.known)}),
        steps=steps,
        threshold=threshold,
        seed=seed,
    )


def check_options(splits: int, threshold: float, jobs: int | None, seed: int) -> None:
    check_count("splits", splits)
    check_count("jobs", 1 if jobs is None else jobs)
    check_count("seed", seed, 0)
    if splits > MAX_SPLITS:
        raise TrainerError(f"There can be at most {MAX_SPLITS:,} splits.")
    if not isinstance(threshold, Real) or not 0 <= threshold <= 1:
        raise TrainerError("The threshold must be from 0 to 1, such as 0.7.")


def split_episodes(episodes: Sequence[Episode], seed: int) -> tuple[Ints, Ints]:
    """By person. One person's episodes are few, so a third of each goal's are held out instead."""
    users = [episode.user for episode in episodes]
    if len(set(users)) > 1:
        return holdout(users, TEST_SHARE, seed)
    thirds = folds(users, 3, seed, [str(episode.goal) for episode in episodes])
    return thirds[seed % len(thirds)]


def _goals(episodes: Iterable[Episode]) -> set[str]:
    return {str(episode.goal) for episode in episodes}


def _goals_to_tell_apart(episodes: Sequence[Episode]) -> list[str]:
    examples = Counter(str(episode.goal) for episode in episodes)
    if len(examples) < 2:
        raise TrainerError(
            f"An evaluation measures how well goals are told apart, so it needs two or more; found {len(examples)}."
            " Teach tasks, or import episodes that have a goal."
        )
    if max(examples.values()) < 2:
        raise TrainerError("Each goal has one example, so none can be held out. Show each task again.")
    return sorted(examples)


def _method_to_draw(names: Sequence[str]) -> str:
    """The chosen method whose trees say most; none if only classifiers are compared."""
    models = [name for name in names if METHODS[name].family != BASELINES]
    return min(models, key=lambda name: ["", "pruned", "unpruned", "single"].index(METHODS[name].variant), default="")


def run_tasks(
    tasks: Sequence[Callable[[], Any]], jobs: int | None, actions: int, progress: Callable[[float, str], None] | None
) -> list[Any]:
    """Each task's result. `actions` is how many they work through together, which decides the default of `jobs`."""
    outcomes, progress = [], progress or (lambda fraction, text: None)
    jobs = jobs or (cpu_count() if actions > _WORTH_PROCESSES else 1)
    progress(0.0, "")
    # joblib starts its workers as `python -m`, which a frozen build cannot do.
    jobs = 1 if getattr(sys, "frozen", False) else min(jobs, len(tasks), cpu_count())
    workers = Parallel(jobs, return_as="generator", batch_size=1)
    for outcome in workers(delayed(_on_one_thread)(task) for task in tasks):
        outcomes.append(outcome)
        progress(len(outcomes) / len(tasks), f"{len(outcomes)} of {len(tasks)} runs")
    return outcomes


def _on_one_thread(task: Callable[[], Any]) -> Any:
    """The matrices are too small to gain from threads, and sums then come out the same in any process."""
    with threadpool_limits(1):
        return task()
