from dataclasses import replace
from functools import cache
from itertools import groupby

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.trainer.behaviour.simulated import simulate
from trainer.behaviour.evaluation import (
    System,
    accuracy,
    count_confusions,
    count_edits,
    credit_for,
    evaluate,
    similar_pairs,
)
from trainer.behaviour.options import BehaviourMethod, Options
from trainer.behaviour.report import report_of, tables_as_text
from trainer.runtime.errors import TrainerError

CHAIN = System(BehaviourMethod.MC, True)
words = st.text("abc", min_size=1, max_size=9)


def letters(text):
    return np.array(list(text))


@cache
def every_edit(true, tracked):
    """(substitutions, deletions, insertions) of every alignment."""
    if not true or not tracked:
        return {(0, len(true), len(tracked))}
    return (
        {(s + (true[0] != tracked[0]), d, i) for s, d, i in every_edit(true[1:], tracked[1:])}
        | {(s, d + 1, i) for s, d, i in every_edit(true[1:], tracked)}
        | {(s, d, i + 1) for s, d, i in every_edit(true, tracked[1:])}
    )


@given(words, words)
def test_edits_are_the_fewest_of_all_alignments(true, tracked):
    collapsed = ("".join(letter for letter, _ in groupby(text)) for text in (true, tracked))
    expected = min(every_edit(*collapsed), key=lambda edits: (sum(edits), edits[2]))
    assert count_edits(letters(true), letters(tracked))[1:] == expected


def test_correct_is_one_less_substitutions_and_deletions():
    assert count_edits(letters("aabbcdd"), letters("aaaxcdde")).shares == (0.75, 0.25, 0, 0.25)


def test_the_papers_similar_confusions_cost_a_half():
    names = ("Exploring", "Scanning", "Searching", "Wandering")
    confusions = count_confusions(names, np.array(names), np.array(names)[[0, 0, 3, 1]])
    assert accuracy(confusions) == 1 / 4
    assert accuracy(confusions, credit_for(names, similar_pairs(names, []))) == (1 + 0.5 + 0.5 + 0) / 4


def test_each_person_is_left_out_once_and_clear_behaviours_score_well():
    frames = simulate(people=5)
    evaluation = evaluate(frames, [System(BehaviourMethod.MS_HMM, True), System(BehaviourMethod.MC, False)], Options())
    assert evaluation.folds == 5
    for scores in evaluation.scores.values():
        assert np.trace(scores.confusions) == scores.confusions.sum() == scores.edits.length == 20
        assert scores.edits.shares[0] > 0.9
        assert (scores.tracked == frames.labels).mean() > 0.8


def test_nobody_is_scored_by_a_model_that_saw_them():
    frames = simulate(people=4, behaviours=2)
    own_labels = np.char.add(frames.labels, np.repeat(frames.users, frames.lengths))
    scores = evaluate(replace(frames, labels=own_labels), [CHAIN], Options()).scores[CHAIN]
    assert accuracy(scores.confusions) == 0
    assert not (scores.tracked == own_labels).any()


def test_one_session_cannot_be_evaluated():
    with pytest.raises(TrainerError, match="too little to evaluate"):
        evaluate(simulate(people=1), [CHAIN], Options())


def test_too_few_recordings_to_cluster_name_the_way_out():
    with pytest.raises(TrainerError, match="--no-unsupervised"):
        evaluate(simulate(people=2, behaviours=2), [System(BehaviourMethod.MC, False)], Options())


def test_the_report_has_the_tables_and_the_plot_and_keeps_names_as_text():
    frames = simulate(people=3, behaviours=2)
    labels = np.where(frames.labels == "scanning", "<b>x</b>", "$a$")
    report = report_of(evaluate(replace(frames, labels=labels), [CHAIN], Options()), "<i>.csv", [])
    html = report.html()
    assert "<svg" in html and "&lt;b&gt;x&lt;/b&gt;" in html
    assert "<b>x" not in html and "<i>.csv" not in html
    assert tables_as_text(report).splitlines()[2].split() == ["Supervised", "MC", "100%", "100%"]
