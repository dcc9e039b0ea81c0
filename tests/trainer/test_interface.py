"""What a notebook passes to the Python interface, and what it is shown."""

import numpy as np
import pandas as pd
import pytest

import trainer
from db.importing import read_log
from tests.trainer.simulated import planted, write_files
from trainer import Episode, TrainerError
from trainer.inputs import as_episodes


@pytest.fixture(scope="module")
def model():
    return trainer.fit(planted(12))


def summary(data):
    return [(episode.user, episode.goal, episode.actions, episode.profile) for episode in as_episodes(data)]


def test_a_data_frame_a_log_and_episodes_give_one_model(tmp_path):
    episodes = planted(40)
    events, users = write_files(tmp_path, episodes)
    frame = pd.read_csv(events).merge(pd.read_csv(users), on="user")
    expected = trainer.predict(trainer.fit(episodes, stream=False), episodes)
    for data in frame, frame.astype("category"), frame.convert_dtypes(), read_log(events, users):
        assert trainer.predict(trainer.fit(data, stream=False), data) == expected
    assert trainer.evaluate(frame, "single-hmm", splits=1).episodes == len(episodes)


def test_a_data_frame_as_people_have_it():
    frame = pd.DataFrame(
        [
            [1, 7, 0, "b", "2024-01-01 10:01", "novice", 3.5],
            [1, 8, np.nan, "x", "2024-01-01 10:00", "expert", 1.0],
            [None] * 7,
            [1, 7, 0, "a", "2024-01-01 10:00", None, 0.5],
        ],
        columns=["Episode", "User", " goal", "Action", "time", "Level", "seconds"],
        index=[5, 5, 2, 1],
    )
    assert summary(frame) == [("7", "0", ["a", "b"], {"Level": "novice"}), ("8", None, ["x"], {"Level": "expert"})]


def test_without_an_episode_column_each_run_of_a_persons_goal_is_one():
    frame = pd.DataFrame({"user": list("ababa"), "goal": ["g", "g", "h", "g", "g"], "action": list("vwxyz")})
    assert [(user, goal, "".join(actions)) for user, goal, actions, _ in summary(frame)] == [
        ("a", "g", "v"),
        ("b", "g", "wy"),
        ("a", "h", "x"),
        ("a", "g", "z"),
    ]


def test_slips_with_one_meaning_get_it():
    assert summary(Episode(1, 0, np.array([1, 2]), None)) == [("1", "0", ["1", "2"], {})]
    assert summary([Episode("me", float("nan"), iter("ab"), pd.Series({3: "x"}))]) == [
        ("me", None, ["a", "b"], {"3": "x"})
    ]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ([Episode("me", "g", "File Save")], "must be a list"),
        ([Episode("me", "g", {"File", "Save"})], "must be a list"),
        ([Episode("me", "g", None)], "must be a list"),
        ([Episode("me", "g", [["File"]])], "Every action"),
        ([Episode("me", ["g"], ["File"])], "Every goal"),
        ([Episode(None, "g", ["File"])], "Every user"),
        ([Episode("me", "g", ["File"], "expert")], "must be a dictionary"),
        ([("me", "g", ["File"])], "Expected an Episode"),
        (None, "Expected an Episode"),
        ("events.csv", r"read_log\('events.csv'\)"),
        (pd.DataFrame({"user": "me", "episode": [1, 2], "action": "File", "task": [7, 8]}), "'task' differs"),
        (pd.DataFrame({"user": "me", "episode": 1, "goal": ["g", None], "action": "File"}), "Only one row"),
        (pd.DataFrame({"user": ["me"], "action": "File", "trainable": "maybe"}), "true or false"),
        (pd.DataFrame({"user": ["me"], "step": ["File"]}), "no column 'action'"),
        (pd.DataFrame({"user": ["me", "me"], "action": ["File", None]}), "Every action"),
        (pd.DataFrame({"user": ["me", None], "action": ["File", "Save"]}), "Every user"),
    ],
)
def test_other_slips_are_explained(model, data, message):
    for call in trainer.fit, trainer.evaluate, lambda data: trainer.predict(model, data):
        with pytest.raises(TrainerError, match=message):
            call(data)


def test_arguments_in_the_wrong_place_are_explained(model):
    for call, *arguments in (
        (trainer.stream, model, "file"),
        (trainer.stream, ["file"], model),
        (trainer.predict, planted(1), model),
        (trainer.save, "model.foretask", model),
        (trainer.to_hmmlearn, model, "export", "keys"),
        (trainer.evaluate, planted(4), None),
        (trainer.fit, pd.DataFrame(columns=["user", "action"])),
    ):
        with pytest.raises(TrainerError):
            call(*arguments)


def test_a_path_as_text_stands_for_its_model(model, tmp_path):
    path = str(tmp_path / "model.foretask")
    trainer.save(model, path)
    assert trainer.predict(path, planted(1)) == trainer.predict(model, planted(1))
    assert next(trainer.stream(path, ["file"], None)).goal == next(trainer.stream(model, ["file"])).goal


def test_a_notebook_shows_names_as_text():
    tag = "<img src=x>"
    episodes = [Episode(f"{n}{way}", tag, [tag, way], {tag: way}) for n in range(15) for way in ("<a>", "b")]
    html = trainer.fit(episodes, stream=False)._repr_html_()
    assert "<img" not in html and "<a>" not in html
    assert "People whose &lt;img src=x&gt; is &lt;a&gt;" in html


def test_what_is_not_trainable_is_predicted_but_never_learned(tmp_path):
    events, _ = write_files(tmp_path, planted(12))
    frame = pd.read_csv(events)
    refuses = frame.user == frame.user[0]
    frame.loc[refuses, "action"] = "private"
    frame["trainable"] = ~refuses
    frame.to_csv(events, index=False)
    allowed = len(summary(frame[~refuses]))
    for data in frame, frame.astype({"trainable": float}), frame.astype("category"), read_log(events):
        model = trainer.fit(data, stream=False)
        assert "private" not in model.vocabulary
        assert len(trainer.predict(model, data)) == len(planted(12)) > allowed
        assert trainer.evaluate(data, "single-hmm", splits=1).episodes == allowed


def test_durations_and_an_index_give_the_order_unless_it_is_to_be_kept():
    frame = pd.DataFrame({"user": "me", "action": ["b", "a"], "time": pd.to_timedelta([2, 1], unit="s")})
    for data in frame, frame.set_index("time"), frame.set_index(["user", "time"]), frame.set_index("user", drop=False):
        assert summary(data) == [("me", None, ["a", "b"], {})]
    assert summary(frame.assign(keep_order=True)) == [("me", None, ["b", "a"], {})]
