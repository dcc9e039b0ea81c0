"""From episodes to a model, by any of the methods."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Literal, NamedTuple, TypeAlias, cast

import numpy as np

from trainer.inputs import as_episodes, check_count
from trainer.runtime.arrays import Flags
from trainer.runtime.episodes import Episode
from trainer.runtime.errors import TrainerError
from trainer.runtime.model import Model
from trainer.runtime.model_file import MAX_ACTIONS, MAX_GOALS
from trainer.runtime.trees.chain import Chain
from trainer.runtime.trees.hmm import MAX_STATES
from trainer.runtime.trees.tree import Node, Stop
from trainer.streams import fit_stream
from trainer.trees import pruning
from trainer.trees.auto import growth as auto_growth
from trainer.trees.auto.blending import fit_blend
from trainer.trees.branch import Branch
from trainer.trees.corpus import Corpus
from trainer.trees.growth import grow
from trainer.trees.learner import NodeLearner
from trainer.trees.prior import fit_prior

METHODS = ("auto", "hmm-tree", "single-hmm", "crf-tree", "single-crf")
Progress: TypeAlias = Callable[[float, str], None]
States: TypeAlias = int | Literal["cv"] | None


class Stages(NamedTuple):
    """The three models of the paper's comparison."""

    single: Model
    unpruned: Model
    pruned: Model


def fit(
    episodes: Iterable[Episode] | Any,
    method: str | None = None,
    prune: bool = True,
    iterations: int | None = None,
    states: States = None,
    jobs: int = 1,
    seed: int = 0,
    progress: Progress | None = None,
    stream: bool = True,
    engine: str = "numpy",
    fewest_people: int = auto_growth.MIN_CHILD_PEOPLE,
    everyday: Collection[str] = (),
) -> Model:
    """Train a model. Episodes without a goal teach it what ordinary work looks like.

    `states` is the most hidden states of a Baum-Welch node, or "cv" to choose by cross-validation; by default a node
    has one for each of its distinct actions. Without `stream` the model can follow whole episodes only.
    `method` is "auto" by default, or "hmm-tree" if the `engine` that runs Baum-Welch is "hmmlearn".
    Under "auto", no user type has fewer than `fewest_people`. The `everyday` actions are known to be common in
    all work, such as searching.
    """
    episodes = as_episodes(episodes, only_trainable=True)
    method = method or ("hmm-tree" if engine == "hmmlearn" else "auto")
    report = progress or (lambda fraction, text: None)
    _check_options(method, iterations, states, jobs, seed, engine)
    corpus = _labelled(episodes)
    if method.startswith("single"):
        corpus = corpus.without_attributes()
    report(0.05, "Growing the trees")
    learner = None
    if method == "auto":
        roots = auto_growth.grow(corpus, prune, fewest_people)
        report(0.2, "Calibrating on held-out people")
        model = replace(_assemble(corpus, method, roots), blend=fit_blend(corpus, roots, iterations, jobs, seed))
    else:
        learner = _learner(corpus, method, iterations, states, jobs, seed, engine)
        roots = grow(corpus, learner, split=not method.startswith("single"))
        if prune:
            report(0.45, "Pruning the trees")
            pruning.prune(corpus, learner, roots, seed)
        model = _assemble(corpus, method, roots, learner.uses_prior)
    if stream:
        report(0.7, "Learning to follow unbroken work")
        retrain = partial(_retrained, corpus, model, roots, learner)
        model = replace(model, open_world=fit_stream(episodes, corpus, model, retrain, everyday, seed))
    report(1.0, "Trained")
    return model


def fit_stages(
    episodes: Iterable[Episode],
    method: str = "hmm-tree",
    iterations: int | None = None,
    states: States = None,
    jobs: int = 1,
    seed: int = 0,
) -> Stages:
    """Single, unpruned and pruned models of "hmm-tree" or "crf-tree" from one search, for whole episodes only."""
    _check_options(method, iterations, states, jobs, seed)
    corpus = _labelled(list(episodes))
    learner = _learner(corpus, method, iterations, states, jobs, seed)
    roots = grow(corpus, learner)
    bare = [Branch(root.group, root.model, stop=Stop.SINGLE_MODEL) for root in roots]
    single = _assemble(corpus.without_attributes(), f"single-{method.removesuffix('-tree')}", bare, learner.uses_prior)
    unpruned = _assemble(corpus, method, roots, learner.uses_prior)
    pruning.prune(corpus, learner, roots, seed)
    return Stages(single, unpruned, _assemble(corpus, method, roots, learner.uses_prior))


def grow_trees(episodes: Iterable[Episode]) -> Model:
    """The trees of `auto` alone, to read their user types. Much quicker than `fit`, but the result cannot predict."""
    corpus = _labelled(list(episodes))
    return _assemble(corpus, "auto", auto_growth.grow(corpus, prune=True))


def _learner(
    corpus: Corpus, method: str, iterations: int | None, states: States, jobs: int, seed: int, engine: str = "numpy"
) -> NodeLearner:
    """Learners are imported here because they need SciPy, which training on a few examples does not wait for."""
    if "crf" in method:
        from trainer.trees.crf.learner import CrfLearner

        return CrfLearner(iterations, jobs).tuned(corpus, seed)
    from trainer.trees.hmm.learner import ITERATIONS, HmmLearner

    kind = HmmLearner
    if engine == "hmmlearn":
        from trainer.trees.hmm.hmmlearn_nodes import HmmlearnLearner

        kind = HmmlearnLearner
    most_states = MAX_STATES if states is None or states == "cv" else int(states)
    learner = kind((most_states,) * len(corpus.goal_names), iterations or ITERATIONS, jobs)
    return learner.cross_validated(corpus, seed) if states == "cv" else learner


def _assemble(corpus: Corpus, method: str, roots: Sequence[Branch], uses_prior: bool = True) -> Model:
    goals = {name: root.finished(corpus) for name, root in zip(corpus.goal_names, roots, strict=True)}
    prior = fit_prior(corpus, np.arange(len(corpus.goals))) if uses_prior else None
    return Model(method, corpus.vocabulary, corpus.attributes, goals, prior)


def _retrained(
    corpus: Corpus, model: Model, roots: Sequence[Branch], learner: NodeLearner | None, known: Flags
) -> dict[str, Node]:
    """The same trees as if only the `known` episodes had been seen. A node that has none of them is left out."""
    nodes = (node for tree in model.goals.values() for node in tree.nodes)
    groups = {
        node: replace(branch.group, episodes=branch.group.episodes[known[branch.group.episodes]])
        for node, branch in zip(nodes, (branch for root in roots for branch in root.walk()), strict=True)
        if known[branch.group.episodes].any()
    }
    models = {node: node.model for node in groups}  # A CRF's weights play no part in a stream.
    if learner is None:
        for node, group in groups.items():
            models[node] = auto_growth.count_chain(corpus, group.episodes, cast(Chain, node.model).smoothing)
    elif "hmm" in model.method:
        models = {node: fit.model for node, fit in zip(groups, learner.fit(corpus, list(groups.values())), strict=True)}

    def rebuilt(node: Node) -> Node:
        children = {value: rebuilt(child) for value, child in node.children.items() if child in models}
        return replace(node, model=models[node], episodes=len(groups[node].episodes), children=children)

    return {goal: rebuilt(tree) for goal, tree in model.goals.items() if tree in models}


def _labelled(episodes: Sequence[Episode]) -> Corpus:
    labelled = [episode for episode in episodes if episode.goal and len(episode.actions)]
    if not labelled:
        raise TrainerError("There is nothing to learn from: teach a task, or import episodes that have a goal.")
    corpus = Corpus.of(labelled)
    if len(corpus.goal_names) > MAX_GOALS or len(corpus.vocabulary) > MAX_ACTIONS:
        raise TrainerError(
            f"There are {len(corpus.goal_names):,} goals and {len(corpus.vocabulary):,} distinct actions;"
            f" a model holds at most {MAX_GOALS:,} and {MAX_ACTIONS:,}."
        )
    return corpus


def _check_options(
    method: str, iterations: int | None, states: States, jobs: int, seed: int, engine: str = "numpy"
) -> None:
    if method not in METHODS:
        raise TrainerError(f"There is no method '{method}'. Choose one of {', '.join(METHODS)}.")
    if engine not in ("numpy", "hmmlearn"):
        raise TrainerError(f"There is no engine '{engine}'. Choose numpy or hmmlearn.")
    check_count("jobs", jobs)
    check_count("seed", seed, 0)
    check_count("iterations", 1 if iterations is None else iterations)
    if (states is not None or engine != "numpy") and "hmm" not in method:
        raise TrainerError("The states and the engine can be chosen for the methods hmm-tree and single-hmm only.")
    if states not in (None, "cv", *range(1, MAX_STATES + 1)):
        raise TrainerError(f"The number of states must be from 1 to {MAX_STATES}, or 'cv' to cross-validate it.")
