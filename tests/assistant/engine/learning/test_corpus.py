from assistant.engine.learning.corpus import fold_content
from trainer.runtime.episodes import Episode


def folded(role, *examples, history=()):
    def label(name):
        return f"App: {role} List > {name}"

    episodes = [Episode("u", "goal", [label(name) for name in example]) for example in examples]
    episodes.append(Episode("u", None, [label(name) for name in history]))
    families = {label(name): label("*") for name in "abcdz"}
    return ["".join(action[-1] for action in episode.actions) for episode in fold_content(episodes, families)]


def test_a_link_that_examples_share_stays_and_the_rest_become_any_link():
    assert folded("link", "ab", "ac", "dc", history="az") == ["a*", "ac", "*c", "a*"]


def test_the_record_becomes_any_row_and_the_choice_that_matters_survives_a_slip():
    assert folded("row", "ab", "db", "zc") == ["*b", "*b", "*b", ""]


def test_one_example_keeps_all_but_the_record_that_it_works_on():
    assert (folded("link", "ab"), folded("row", "ab")) == (["ab", ""], ["*b", ""])
