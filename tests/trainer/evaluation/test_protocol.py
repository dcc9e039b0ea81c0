import numpy as np
import pytest

from tests.trainer.report.test_page import NAME, Page
from trainer import Episode, TrainerError, evaluate, fit, predict
from trainer.evaluation.methods import METHODS, chosen_methods
from trainer.evaluation.protocol import split_episodes


def crossed(people=40):
    """Simulated: the first action gives the goal away only to someone who knows the device."""
    paths = {("G", "pc"): "abe", ("G", "phone"): "cde", (NAME, "pc"): "cdf", (NAME, "phone"): "abf"}
    return [
        Episode(f"u{person}", goal, list(path), {"device": device})
        for person in range(people)
        for (goal, device), path in paths.items()
        if device == ("pc", "phone")[person % 2]
    ]


def one_person(examples):
    return [Episode("me", goal, [goal, "x", f"end {goal}"]) for goal in "ABCDE" for _ in range(examples)]


@pytest.fixture(scope="module")
def evaluation():
    return evaluate(crossed(), "all", splits=6, jobs=1)


def test_trees_use_the_attribute_and_single_models_cannot(evaluation):
    for name in ("auto", "hmm-tree", "hmm-tree-unpruned", "crf-tree", "crf-tree-unpruned"):
        assert evaluation.scores[name].accuracy == 1, name
    assert evaluation.scores["single-hmm"].accuracy < 0.75
    assert evaluation.scores["single-crf"].accuracy < 0.75
    assert evaluation.scores["bayes-attributes"].accuracy == 0.5
    assert evaluation.compare("hmm-tree", "single-hmm")[3:] == (6, 0, pytest.approx(2 / 2**6))


def test_the_report_holds_every_method_and_the_user_types_as_text(evaluation):
    page = Page(evaluation.html())
    assert {method.title for method in METHODS.values()} <= set(page.texts)
    assert {NAME, "G: 2 user types, by device", "device: phone", "People whose device is phone"} <= set(page.texts)
    assert not {"b", "script", "link", "img"} & set(page.tags)
    assert not any("nan" in text.lower().split() for text in page.texts)


def test_the_rows_add_up(evaluation):
    rows = [row for row in evaluation.rows() if row.method == "single-hmm" and row.measure == "accuracy"]
    (whole,) = (row for row in rows if row.split is row.goal is row.step is None)
    assert whole.total == 6 * 12 * 2 * 3
    for key in ("split", "goal", "step"):
        parts = [row for row in rows if getattr(row, key) is not None]
        assert sum(row.value * row.total for row in parts) == pytest.approx(whole.value * whole.total)
    measures = {"confusion", "next_action", "reliability", "precision", "coverage", "wilcoxon_p", "user_type"}
    assert measures <= {row.measure for row in evaluation.rows()}


@pytest.mark.parametrize("method", ["auto", "crf-tree"])
def test_a_split_is_the_usual_model_on_unseen_people(evaluation, method):
    episodes = crossed()
    known, asked = ([episodes[index] for index in part] for part in split_episodes(episodes, seed=2))
    assert not {episode.user for episode in known} & {episode.user for episode in asked}
    expected = [step.confidence for steps in predict(fit(known, method, seed=2), asked) for step in steps]
    assert evaluation.answers[method][2].confidence == pytest.approx(expected)


def test_the_last_judged_step_is_still_asked_for_its_next_action():
    answers = evaluate(one_person(3), "single-hmm", splits=1, steps=2).pooled["single-hmm"]
    assert answers.step.tolist() == [1, 2] * 5
    assert answers.next_action_accuracy() == (10, 10)


@pytest.mark.parametrize("examples", [2, 3])
def test_one_person_keeps_examples_of_every_goal_to_train_on(examples):
    evaluation = evaluate([*one_person(examples), Episode("me", None, list("xyz"))], "all", splits=2)
    assert not evaluation.untrained_goals
    assert {evaluation.scores[name].accuracy for name in ("auto", "hmm-tree", "crf-tree", "tree-trigrams")} == {1}
    assert "one person" in next(evaluation.cautions())


def test_a_goal_that_was_never_trained_on_counts_as_wrong_and_is_named():
    episodes = [Episode(user, goal, [goal]) for user, goal in ("1A", "1A", "2B", "2B")]
    evaluation = evaluate(episodes, "all", splits=1)
    assert {score.accuracy for score in evaluation.scores.values()} == {0}
    texts = Page(evaluation.html()).texts
    assert any(text.startswith("Some splits held out every example of") for text in texts)
    assert "Too few examples" in texts


def test_processes_give_the_same_answers():
    alone, shared = (evaluate(crossed(), "single-crf", splits=2, jobs=jobs).pooled["single-crf"] for jobs in (1, 2))
    assert np.array_equal(alone.confidence, shared.confidence)


@pytest.mark.parametrize(
    ("episodes", "options", "message"),
    [
        (one_person(3)[:3], {}, "two or more"),
        (one_person(1), {}, "one example"),
        (one_person(3), {"methods": "hmm,forest"}, "no method 'forest'"),
        (one_person(3), {"methods": []}, "no method"),
        (one_person(3), {"splits": 0}, "splits must"),
        (one_person(3), {"threshold": 70}, "threshold"),
    ],
)
def test_mistakes_are_explained(episodes, options, message):
    with pytest.raises(TrainerError, match=message):
        evaluate(episodes, **options)


def test_methods_are_read_as_people_type_them():
    assert chosen_methods("HMM, auto hmm-tree") == ["auto", "single-hmm", "hmm-tree-unpruned", "hmm-tree"]
