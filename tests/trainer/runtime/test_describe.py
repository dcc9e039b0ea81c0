from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from trainer import Episode, fit
from trainer.runtime.model import Model
from trainer.runtime.trees.attributes import Attribute
from trainer.runtime.trees.describe import SHOWN_STEPS, brief_steps, lay_out, tree_summary, user_types, why_not_split
from trainer.runtime.trees.outline import outline, outline_document
from trainer.runtime.trees.transitions import SHOWN_ACTIONS, transition_table
from trainer.runtime.trees.tree import Node, Stop, UsualPath

LEAF = Node(None, 2, 3, (UsualPath(("a", "a", "b"), 2),), stop=Stop.TOO_FEW)


def fork(attribute, **children):
    return Node(None, 9, 9, (), Attribute(attribute, tuple(children)), children)


TREE = fork("device", pc=fork("age", young=LEAF, old=LEAF), phone=LEAF)
TREES = st.recursive(
    st.just(LEAF),
    lambda trees: st.dictionaries(st.sampled_from("abc"), trees, min_size=1).map(lambda own: fork("x", **own)),
    max_leaves=12,
)


def model_of(**goals):
    return Model("auto", ("a", "b"), (), goals, None)


def test_user_types_are_the_leaves_in_words():
    assert [own.who for own in user_types(TREE)] == [
        "People whose device is pc and age is young",
        "People whose device is pc and age is old",
        "People whose device is phone",
    ]
    assert (tree_summary(TREE), tree_summary(LEAF)) == ("3 user types, by device and age", "1 user type")


def test_every_reason_for_stopping_has_its_own_sentence():
    assert len({why_not_split(replace(LEAF, stop=stop)) for stop in Stop}) == len(Stop)
    assert "only one person" in why_not_split(replace(LEAF, people=1))
    assert why_not_split(TREE) == ""


def test_long_paths_are_cut_visibly():
    assert brief_steps("abc" * 9)[SHOWN_STEPS:] == ["…"]


@given(TREES)
@settings(max_examples=25, derandomize=True, deadline=None)
def test_boxes_never_overlap_and_parents_sit_between_their_children(tree):
    boxes = lay_out(tree)
    assert [box.node for box in boxes] == [node for _, node in tree.walk()]
    for index, box in enumerate(boxes):
        assert all(abs(box.row - other.row) >= 1 for other in boxes[:index] if other.depth == box.depth)
        rows = [child.row for child in boxes if child.parent == index] or [box.row]
        assert min(rows) <= box.row <= max(rows)


def test_the_outline_draws_branches_and_keeps_names_on_their_line():
    assert outline(model_of(**{"G\n\x1b[2J": fork("device", pc=LEAF, phone=LEAF)})).splitlines()[3:8] == [
        "G  [2J (9 episodes by 9 people; 2 user types, by device)",
        "├─ device is pc (3 episodes by 2 people)",
        "│    2 of 3: a ×2 → b",
        "│    Not split. There are too few people to compare.",
        "└─ device is phone (3 episodes by 2 people)",
    ]


def fitted(paths, method):
    episodes = [Episode(f"{path}{n}", "a", list(path)) for path, count in paths.items() for n in range(count)]
    return fit(episodes, method, stream=False)


@pytest.mark.parametrize("method", ["auto", "hmm-tree"])
def test_transition_probabilities_are_those_of_the_papers_table_1(method):
    model = fitted({"124": 26, "134": 16, "158": 67, "168": 31}, method)
    root = outline_document(model)["goals"]["a"]
    table = {"1": {"2": 0.185, "3": 0.11, "5": 0.48, "6": 0.22}, "4": {}, "8": {}}
    table |= {"2": {"4": 1}, "3": {"4": 1}, "5": {"8": 1}, "6": {"8": 1}}
    assert root["start"]["1"] == pytest.approx(1, abs=0.01)
    assert root["transitions"].keys() == table.keys()
    for action, row in root["transitions"].items():
        assert {after: value for after, value in row.items() if value > 0.02} == pytest.approx(table[action], abs=0.04)
    assert any("0.48" in line and line.endswith("  1. 1") for line in outline(model).splitlines())


@pytest.mark.parametrize("method", ["auto", "single-hmm"])
def test_a_large_matrix_keeps_the_commonest_actions_and_sums_the_rest(method):
    model = fitted({"abcdefghijkl": 20, "axyz": 5}, method)
    table = transition_table(model.goals["a"], model.vocabulary)
    assert (table.actions, table.header[SHOWN_ACTIONS:]) == (list("abcdefghijkl"), ["other"])
    assert table.probabilities[1][-1] == pytest.approx(0.2, abs=0.02)


def test_a_crf_has_no_transition_probabilities():
    root = outline_document(fitted({"ab": 3}, "single-crf"))["goals"]["a"]
    assert root["start"] is root["transitions"] is None
