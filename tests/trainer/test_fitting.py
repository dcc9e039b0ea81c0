import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import trainer
from tests.trainer.simulated import office, planted
from trainer import Episode, TrainerError, fit, predict
from trainer.runtime.predictor import Predictor

METHODS = ["auto", "hmm-tree", "single-hmm"]
episodes = st.builds(
    Episode,
    st.sampled_from(["ann", "bob", "cy"]),
    st.sampled_from(["one", "two", "three"]),
    st.lists(st.sampled_from("abcd"), min_size=1, max_size=5),
    st.dictionaries(st.just("hand"), st.sampled_from(["left", "right", "7"])),
)


@pytest.mark.parametrize("method", METHODS)
@settings(max_examples=15)
@given(st.lists(episodes, min_size=1, max_size=8), st.sampled_from([1, 12]), episodes)
def test_any_episodes_give_proper_probabilities(method, taught, copies, asked):
    model = fit(taught * copies, method, stream=False)
    (answers,) = predict(model, [Episode("new", None, ["unseen", *asked.actions, "unseen"], asked.profile)])
    for found in answers:
        assert sum(found.beliefs.values()) == pytest.approx(1)
        assert found.confidence == found.beliefs[found.goal] == max(found.beliefs.values())
        assert found.next_action is None or found.next_action in model.vocabulary


@pytest.mark.parametrize("method", METHODS)
def test_one_example_is_enough(method, tmp_path):
    fit([Episode("me", "save", ["file", "save"])], method).save(tmp_path / "model")
    first = Predictor(trainer.load(tmp_path / "model"), {}, bounded=True).update("file")
    assert (first.goal, first.confidence, first.next_action) == ("save", 1.0, "save")


@pytest.mark.parametrize("method", ["auto", "hmm-tree"])
def test_the_profile_chooses_the_next_action(method):
    routes = {"keys": ["open", "shortcut"], "mouse": ["open", "menu"]}
    model = fit([Episode(f"{n}{h}", "g", routes[h], {"habit": h}) for n in range(15) for h in routes], method)
    answers = predict(model, [Episode("new", None, ["open"], {"habit": habit}) for habit in ("mouse", "keys", "mouse")])
    assert [own[0].next_action for own in answers] == ["menu", "shortcut", "menu"]


@pytest.mark.parametrize("method", ["auto", "hmm-tree"])
def test_the_profile_tells_goals_with_the_same_actions_apart(method):
    model = fit([Episode(f"{n}{job}", job, ["open"], {"job": job}) for n in range(30) for job in "ab"], method)
    assert [predict(model, [Episode("new", None, ["open"], {"job": job})])[0][0].goal for job in "ab"] == ["a", "b"]


def test_the_papers_belief_is_bayes_rule_over_hmmlearns_likelihoods():
    episodes = planted(20)[:-1]
    model, actions = fit(episodes, "single-hmm", stream=False), ["file", "never seen", "name"]
    symbols = np.array([[model.action_codes[action]] for action in actions if action != "never seen"])
    joint = [
        np.exp(trainer.to_hmmlearn(model, goal).score(symbols)) * (tree.episodes + 0.5)
        for goal, tree in model.goals.items()
    ]
    beliefs = predict(model, [Episode("new", None, actions)])[0][-1].beliefs
    assert list(beliefs.values()) == pytest.approx(joint / np.sum(joint), rel=1e-9)


@pytest.mark.parametrize("method", ["auto", "hmm-tree"])
def test_every_node_is_a_proper_hmmlearn_model_of_its_own_people(method):
    model = fit(planted(), method, prune=False, stream=False)
    route = np.array([[model.action_codes[action]] for action in ("ctrl+e", "name", "enter")])
    scores = {
        own: trainer.to_hmmlearn(model, "export", dict(own)).score(route) for own, _ in model.goals["export"].walk()
    }
    assert scores[(("habit", "keys"),)] > scores[()] > scores[(("habit", "mouse"),)]


@pytest.mark.parametrize("method", ["auto", "hmm-tree"])
def test_two_jobs_write_the_same_file(method, tmp_path):
    for jobs in 1, 2:
        fit(office(150, goals=3, actions=30), method, jobs=jobs).save(tmp_path / str(jobs))
    assert (tmp_path / "1").read_bytes() == (tmp_path / "2").read_bytes()


def test_hmmlearn_as_the_engine_grows_the_same_trees():
    episodes = planted(48)
    ours, peers = fit(episodes, "hmm-tree", stream=False), fit(episodes, engine="hmmlearn", stream=False)
    assert peers.method == "hmm-tree" and peers.goals["export"].children
    for goal, root in ours.goals.items():
        for (conditions, node), (same, peer) in zip(root.walk(), peers.goals[goal].walk(), strict=True):
            assert conditions == same
            np.testing.assert_allclose(node.model.transition, peer.model.transition, atol=1e-9)
            np.testing.assert_allclose(node.model.emission, peer.model.emission, atol=1e-9)


@pytest.mark.parametrize("method", METHODS[:2])
def test_a_long_run_of_unseen_actions_stays_finite(method):
    predictor = Predictor(fit(planted(8), method, stream=False), {}, bounded=True)
    *_, last = map(predictor.update, ["unseen", "ctrl+p", "find"] * 1000)
    assert sum(last.beliefs.values()) == pytest.approx(1)


def test_a_dropped_goal_stays_out_until_the_next_episode():
    predictor = Predictor(fit(planted(8), stream=False), {}, bounded=True)
    predictor.drop("print")
    assert predictor.update("ctrl+p").beliefs["print"] == 0
    predictor.drop("export")
    predictor.drop("search")
    assert predictor.update("enter").confidence == 0
    predictor.reset()
    assert predictor.update("ctrl+p").goal == "print"


@pytest.mark.parametrize(("states", "expected"), [(None, 8), (3, 3), (np.int64(2), 2), (50, 8), ("cv", 8)])
def test_states_are_as_many_as_actions_unless_chosen(states, expected):
    model = fit([Episode(f"u{n}", "g", list("abcdefgh")) for n in range(9)], "single-hmm", states=states, stream=False)
    assert trainer.to_hmmlearn(model, "g").n_components == expected


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"episodes": [Episode("me", None, ["a"]), Episode("me", "empty", [])]}, "nothing to learn"),
        ({"method": "forest"}, "no method 'forest'"),
        ({"states": 4}, "hmm-tree and single-hmm only"),
        ({"method": "hmm-tree", "states": "many"}, "from 1 to 128"),
        ({"episodes": [Episode("me", "goal", ["a", None])]}, "must be text"),
        ({"jobs": 0}, "at least 1"),
        ({"iterations": "5"}, "whole number"),
        ({"engine": "torch"}, "no engine 'torch'"),
        ({"method": "auto", "engine": "hmmlearn"}, "hmm-tree and single-hmm only"),
        ({"episodes": [Episode("me", str(n), ["a"]) for n in range(2001)]}, "at most 2,000"),
    ],
)
def test_mistakes_are_explained(options, message):
    with pytest.raises(TrainerError, match=message):
        fit(**{"episodes": planted(2)} | options)


def test_training_on_a_few_examples_imports_nothing_heavy():
    script = (
        "import sys, trainer; trainer.fit([trainer.Episode('me', g, [g, 'ok']) for g in 'abcde' * 3]);"
        "print({'scipy', 'sklearn', 'hmmlearn', 'joblib'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_the_example_in_the_manual_prints_what_it_says(tmp_path, monkeypatch, capsys):
    manual = (Path(__file__).parents[2] / "docs" / "python.md").read_text(encoding="utf-8")
    code, printed = re.search(r"```python\n(.*?)```.*?```text\n(.*?)```", manual, re.DOTALL).groups()
    monkeypatch.chdir(tmp_path)
    exec(code, {})
    assert capsys.readouterr().out == printed
