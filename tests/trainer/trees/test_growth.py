from dataclasses import replace

import numpy as np
import pytest

from tests.trainer.simulated import planted
from trainer.fitting import fit, fit_stages
from trainer.runtime.episodes import Episode
from trainer.runtime.trees.tree import Stop
from trainer.trees.branch import Branch
from trainer.trees.corpus import Corpus
from trainer.trees.growth import gain_ratio
from trainer.trees.learner import Group
from trainer.trees.pruning import collapse_harmful

METHODS = ["hmm-tree", "auto"]


def test_gain_ratio_of_the_papers_example():
    assert gain_ratio(-83.75 + 165.61, [38, 102]) == pytest.approx(97.04, abs=0.02)


@pytest.mark.parametrize("method", METHODS)
def test_trees_split_first_on_the_planted_attribute(method):
    trees = fit(planted(), method, prune=False, stream=False).goals
    assert (trees["export"].attribute, trees["print"].attribute) == ("habit", "habit")
    keys = trees["export"].children["keys"]
    assert (keys.people, keys.episodes, keys.paths[0].actions) == (30, 30, ("ctrl+e", "name", "enter"))
    for conditions, _ in trees["export"].walk():
        assert len(dict(conditions)) == len(conditions), "an attribute is used once on a path"


@pytest.mark.parametrize("method", METHODS)
def test_numbers_are_binned_and_missing_values_stay_at_the_parent(method):
    episodes = [Episode(f"u{age}", "g", ["a", "b" if age <= 40 else "c"], {"age": str(age)}) for age in range(21, 61)]
    tree = fit([*episodes, Episode("shy", "g", ["a", "b"])], method, stream=False).goals["g"]
    assert list(tree.children) == ["up to 30", "over 30 to 40", "over 40 to 50", "over 50"]
    assert tree.episodes == 1 + sum(child.episodes for child in tree.children.values())
    assert tree.leaf({"age": "40.5"}) is tree.children["over 40 to 50"]
    assert tree.user_type({"Age": " 99"}) == ("over 50",)
    assert tree.leaf({}) is tree.leaf({"age": "old"}) is tree


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("episodes", "reason"),
    [
        (planted(19), Stop.TOO_FEW),
        ([replace(episode, profile={"habit": "keys"}) for episode in planted()], Stop.NO_ATTRIBUTE),
        ([replace(episode, actions=["a", "b"]) for episode in planted()], Stop.NO_DIFFERENCE),
    ],
)
def test_the_three_stopping_rules(method, episodes, reason):
    assert fit(episodes, method, stream=False).goals["export"].stop is reason


def test_stages_are_the_three_separate_fits(tmp_path):
    episodes = planted(noise=0.5)
    stages = fit_stages(episodes)
    options = [{"method": "single-hmm"}, {"method": "hmm-tree", "prune": False}, {"method": "hmm-tree"}]
    for stage, chosen in zip(stages, options, strict=True):
        stage.save(tmp_path / "stage")
        fit(episodes, stream=False, **chosen).save(tmp_path / "alone")
        assert (tmp_path / "stage").read_bytes() == (tmp_path / "alone").read_bytes()
    assert [tree.stop for tree in stages.single.goals.values()] == [Stop.SINGLE_MODEL] * 3


def test_pruning_removes_splits_that_only_fit_noise():
    random = np.random.default_rng(0)
    episodes = [
        Episode(f"u{n}", goal, random.choice(list(actions), 6).tolist(), {"noise": str(random.choice(list("vwxyz")))})
        for n in range(40)
        for goal, actions in {"one": "aabbccdef", "two": "abcddeeff"}.items()
    ]
    _, unpruned, pruned = fit_stages(episodes)
    assert all(tree.children for tree in unpruned.goals.values())
    assert Stop.PRUNED in {tree.stop for tree in pruned.goals.values()}


def test_pruning_is_joint_and_takes_the_largest_improvement_first():
    """Either tree's split costs its goal one prefix, but once the first has gone the second does no harm."""
    corpus = Corpus.of([Episode("u", goal, ["a"]) for goal in "AABBB"])
    everyone = np.arange(5)
    roots = [Branch(Group(goal, np.flatnonzero(corpus.goals == goal), everyone), None) for goal in (0, 1)]
    for root in roots:
        root.children = {0: Branch(root.group, None)}
    scores = {
        roots[0]: np.array([9.0, 9, 0, 0, 0]),
        roots[0].children[0]: np.array([9.0, 0, 6, 0, 0]),
        roots[1]: np.array([5.0, 5, 7, 5, 5]),
        roots[1].children[0]: np.array([5.0, 5, 5, 5, 5]),
    }
    collapse_harmful(corpus, roots, scores)
    assert [root.stop for root in roots] == [Stop.PRUNED, None]
