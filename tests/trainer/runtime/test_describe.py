from dataclasses import replace

from hypothesis import given, settings
from hypothesis import strategies as st

from trainer.runtime.model import Model
from trainer.runtime.trees.attributes import Attribute
from trainer.runtime.trees.describe import SHOWN_STEPS, brief_steps, lay_out, tree_summary, user_types, why_not_split
from trainer.runtime.trees.outline import outline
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
