import math

import pytest

from tests.trainer.simulated import planted
from trainer.evaluation.streams import PersonStream, evaluate_streams, mean_score, score_answers, split_streams
from trainer.runtime.episodes import Episode
from trainer.runtime.errors import TrainerError


@pytest.mark.parametrize("interleave", [False, True])
def test_a_split_keeps_people_apart_and_loses_no_action(interleave):
    episodes = [*planted(20), *(Episode(f"person-{n}", None, ["idle"]) for n in range(20))]
    training, streams = split_streams(episodes, seed=0, examples=2, interleave=interleave)
    assert len(streams) == 6
    assert not {each.user for each in training} & {each.user for each in streams}
    named = [each.goal for each in training if each.goal]
    assert (len(named), len(set(named))) == (4, 2)
    assert {goal for each in streams for goal in each.goals} == {*named, None}
    assert sum(len(each.actions) for each in (*training, *streams)) == sum(len(each.actions) for each in episodes) - 6


def test_scores_are_shares_of_actions():
    streams = [PersonStream("me", {}, list("abcde"), ["A", "A", "A", None, None])]
    score = score_answers(streams, [("A", 0.9), ("B", 0.8), ("A", 0.7), ("A", 0.9), ("A", 0.1)], 0.7)
    assert score == pytest.approx((3 / 5, 1 / 3, 1 / 3, 1 / 2))
    silent = score_answers(streams, [("A", 0.0)] * 5, 0.7)
    assert math.isnan(silent.precision)
    assert mean_score([score, silent]) == pytest.approx((3 / 10, 1 / 3, 1 / 6, 1 / 4))


def test_one_persons_single_task_can_be_scored_and_one_example_cannot():
    example = Episode("me", "export", list("abcd"))
    assert evaluate_streams([example] * 3, splits=2).scores["auto", True].precision == 1
    with pytest.raises(TrainerError, match="two examples"):
        evaluate_streams([example])
