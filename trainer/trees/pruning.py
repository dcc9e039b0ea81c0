"""Reduced-error pruning of all trees together: section 4.1.2 of Antwarg, Rokach and Shapira (2012).

The paper counts errors on data that the trees were trained on. Here every prefix is scored by node models refitted
without its person, so that nobody has to be set aside for pruning alone.
"""

from collections.abc import Sequence

import numpy as np

from trainer.runtime.arrays import Floats, Ints
from trainer.runtime.trees.tree import Stop
from trainer.splits import folds
from trainer.trees.branch import Branch
from trainer.trees.corpus import Corpus
from trainer.trees.learner import Group, NodeLearner
from trainer.trees.prior import fit_prior

FOLDS = 3


def prune(corpus: Corpus, learner: NodeLearner, roots: Sequence[Branch], seed: int) -> None:
    if any(root.children for root in roots):
        collapse_harmful(corpus, roots, held_out_scores(corpus, learner, roots, seed))


def held_out_scores(corpus: Corpus, learner: NodeLearner, roots: Sequence[Branch], seed: int) -> dict[Branch, Floats]:
    """Each node's log score for its goal after every action of its population."""
    branches = [branch for root in roots for branch in root.walk()]
    # Where a fold leaves a node nothing to learn from, its score stays missing.
    scores = {branch: np.full(corpus.lengths[branch.group.population].sum(), -np.inf) for branch in branches}
    for known, held in folds(corpus.users, FOLDS, seed, corpus.goals):
        is_held = np.isin(np.arange(len(corpus.goals)), held)
        usable = [b for b in branches if not is_held[b.group.episodes].all() and is_held[b.group.population].any()]
        if not usable:
            continue
        groups = [
            Group(own.goal, own.episodes[~is_held[own.episodes]], own.population[~is_held[own.population]])
            for own in (branch.group for branch in usable)
        ]
        asked = [branch.group.population[is_held[branch.group.population]] for branch in usable]
        models = [fit.model for fit in learner.fit(corpus, groups)]
        log_prior = fit_prior(corpus, known).log_probabilities(corpus.values) * learner.uses_prior
        for branch, episodes, own in zip(usable, asked, learner.prefix_scores(corpus, models, asked), strict=True):
            population = branch.group.population
            rows = np.repeat(is_held[population], corpus.lengths[population])
            scores[branch][rows] = own + np.repeat(log_prior[episodes, branch.group.goal], corpus.lengths[episodes])
    return scores


def collapse_harmful(corpus: Corpus, roots: Sequence[Branch], scores: dict[Branch, Floats]) -> None:
    """Collapse the node whose removal most lowers the error rate on its goal's prefixes, for as long as one does."""
    truth = np.repeat(corpus.goals, corpus.lengths)
    prefixes = np.bincount(truth)
    table = np.full((len(truth), len(roots)), -np.inf)
    rows: dict[Branch, Ints] = {}
    for branch in (branch for root in roots for branch in root.walk()):
        goal, positions = branch.group.goal, corpus.positions(branch.group.population)
        scores[branch] = np.where(np.isfinite(scores[branch]), scores[branch], table[positions, goal])
        table[positions, goal] = scores[branch]
        if branch.children:
            rows[branch] = positions
    rivals = _best_rivals(table, truth)

    def improvement(branch: Branch) -> float:
        goal = branch.group.goal
        is_own = truth[rows[branch]] == goal
        own = rows[branch][is_own]
        right_after, right_before = scores[branch][is_own] > rivals[own], table[own, goal] > rivals[own]
        return float(right_after.sum() - right_before.sum()) / int(prefixes[goal])

    while candidates := [b for b in rows if b.children and not any(child.children for child in b.children.values())]:
        best = max(candidates, key=improvement)
        if improvement(best) <= 0:
            break
        best.collapse(Stop.PRUNED)
        table[rows[best], best.group.goal] = scores[best]
        rivals[rows[best]] = _best_rivals(table[rows[best]], truth[rows[best]])


def _best_rivals(table: Floats, truth: Ints) -> Floats:
    """The highest score of a wrong goal for each prefix, from scores of shape (prefixes, goals)."""
    rivals: Floats = np.where(np.arange(table.shape[1]) == truth[:, None], -np.inf, table).max(axis=1)
    return rivals
