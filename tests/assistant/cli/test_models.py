import csv
import sys
from typing import get_args

import pytest

from assistant.__main__ import main
from assistant.cli.models import GoalMethodOption
from assistant.home import Home
from db.importing import import_file
from db.store import Store
from tests.trainer.simulated import planted, write_files
from trainer import Episode, Model, fit
from trainer.fitting import METHODS


@pytest.fixture
def foretask(tmp_path, monkeypatch, capsys):
    """Runs a command in the test's folder and gives its output, or raises SystemExit with its message."""
    monkeypatch.chdir(tmp_path)

    def command(line):
        monkeypatch.setattr(sys, "argv", ["foretask", *line.split()])
        try:
            main()
        except SystemExit as ending:
            if ending.code:
                raise
        return capsys.readouterr()

    return command


@pytest.fixture
def store(tmp_path):
    with Store.open(tmp_path / "study.db") as opened:
        import_file(opened, *write_files(tmp_path, planted(24)))


@pytest.fixture(scope="module")
def model():
    return fit(planted(24))


@pytest.fixture
def ask(foretask, model, tmp_path):
    model.save(tmp_path / "model")
    (tmp_path / "people.csv").write_text("User;Habit\n007;Mouse\nNA;keys\n")

    def answers(text, options=""):
        (tmp_path / "asked.csv").write_text(text)
        output = foretask(f"predict model asked.csv --users people.csv {options}").out
        return list(csv.DictReader(output.splitlines()))

    return answers


def test_every_method_can_be_chosen():
    assert get_args(GoalMethodOption) == METHODS


@pytest.mark.usefixtures("store")
def test_train_passes_its_options_on(foretask):
    foretask("train --db study.db --out model --method hmm-tree --no-prune --states 2 --iterations 1 --jobs 2 --seed 3")
    model = Model.load("model")
    assert (model.method, model.goals["print"].attribute, len(model.goals["print"].model.start)) == (
        "hmm-tree",
        "habit",
        2,
    )


@pytest.mark.usefixtures("store")
def test_another_stores_model_does_not_replace_ones_own(foretask):
    assert "study.foretask" in foretask("train --db study.db").err
    assert list(Model.load("study.foretask").goals) == ["export", "print", "search"]
    assert not Home.default().model.exists()


@pytest.mark.usefixtures("store")
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--out study.db", "is being read"),
        ("--out events.csv", "not a model"),
        ("--out old.foretask --states 3", "hmm-tree"),
    ],
)
def test_a_refused_training_harms_no_file(foretask, tmp_path, options, message):
    (tmp_path / "old.foretask").write_text("old")
    before = {name: (tmp_path / name).read_bytes() for name in ("old.foretask", "events.csv")}
    with pytest.raises(SystemExit, match=message):
        foretask(f"train --db study.db {options}")
    assert before == {name: (tmp_path / name).read_bytes() for name in before}


def test_interleaved_episodes_are_answered_in_the_files_order(ask):
    rows = ask("episode,user,action\n1,007,file\n1,NA,ctrl+p\n1,007,export\n2,007,unseen\n")
    assert list(rows[0]) == ["episode", "user", "step", "goal", "confidence", "next_action", "shown"]
    assert [(row["user"], row["step"], row["shown"]) for row in rows] == [
        ("007", "1", "false"),
        ("NA", "1", "true"),
        ("007", "2", "true"),
        ("007", "1", "false"),
    ]
    assert [(row["goal"], row["next_action"]) for row in rows[1:3]] == [("print", "enter"), ("export", "name")]


@pytest.mark.parametrize(("header", "start"), [("episode,user,action", "1,007"), ("user,action", "007")])
def test_no_answer_depends_on_later_rows(ask, header, start):
    lines = [header, *(f"{start},{action}" for action in ("file", "print", "edit", "find", "name"))]
    assert ask("\n".join(lines))[:2] == ask("\n".join(lines[:3]))


def test_without_episodes_a_task_may_begin_anywhere_or_never(ask):
    rows = ask("user,action\n" + "".join(f"007,{action}\n" for action in ("x", "y", "z", "file", "print", "copies")))
    assert [row["shown"] for row in rows[:3]] == ["false"] * 3
    assert [rows[-1][name] for name in ("episode", "step", "goal", "shown")] == ["", "6", "print", "true"]


def test_a_newest_first_log_under_other_names_is_answered_by_time_and_in_place(ask):
    clean = ask("episode,user,action\n1,007,file\n1,007,a\n1,007,b")
    rows = "n;did;at\n1;b;03/02/24\n1;a;02/02/24\n1;file;01/02/24"
    options = "--column episode=n --column action=did --column time=at --default-user 007 --dates day-first"
    assert ask(rows, options) == clean[::-1]


def test_the_threshold_decides_what_is_shown(ask):
    assert [ask("episode,user,action\n1,007,file", f"--threshold {t}")[0]["shown"] for t in (0.2, 1)] == [
        "true",
        "false",
    ]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("user,action\n007,a", "--threshold 70", "from 0 to 1"),
        ("user,action\n007,a", "--out asked.csv", "is being read"),
        ("episode,user,action\n1,007,a\n,007,b", "", "episode"),
        ("user,action,time\n007,a,01/02/2024", "", "ambiguous.*--dates day-first"),
        ("user,action\n7,a", "", "Spell them alike"),
    ],
)
def test_mistakes_get_one_message(ask, text, options, message):
    with pytest.raises(SystemExit, match=message):
        ask(text, options)


def test_a_file_that_does_not_fit_the_model_is_remarked_on(foretask, model, tmp_path):
    model.save("model")
    (tmp_path / "asked.csv").write_text("user,action\nme,something else")
    remarks = foretask("predict model asked.csv").err
    assert "none of the actions" in remarks and "habit" in remarks


def test_content_is_recognised_as_the_family_that_was_trained(foretask, tmp_path):
    examples = {"reply": ["Mail: row Inbox > *", "Mail: button Reply"], "write": ["Mail: button New"]}
    fit([Episode("me", goal, actions) for goal, actions in examples.items()] * 3).save("model")
    (tmp_path / "asked.csv").write_text("episode,user,action\n1,me,Mail: row Inbox > Lunch?")
    assert foretask("predict model asked.csv").out.endswith(",Mail: button Reply,true\n")
