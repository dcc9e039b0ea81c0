import csv
from pathlib import Path

import pytest
from typer.testing import CliRunner

from assistant.cli.behaviour import BehaviourMethodOption
from assistant.cli.main import app
from assistant.engine.behaviour.frame_features import FEATURES
from assistant.errors import EXPECTED_ERRORS
from db.store import Store
from tests.assistant.engine.behaviour.scripted_browsing import MANNERS, record_manners
from trainer.behaviour import options


def behaviour(line):
    result = CliRunner().invoke(app, ["behaviour", *line.split()], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


def rows(text):
    return list(csv.DictReader(text.splitlines()))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    made = tmp_path_factory.mktemp("behaviour")
    with Store.open(made / "s.db") as store:
        for seed, person in enumerate(["=1+1", "007", "c"]):
            record_manners(store, person, seed)
    behaviour(f"frames --db {made}/s.db --out {made}/frames.csv")
    behaviour(f"train {made}/frames.csv --method ms-hmm --out {made}/model")
    return made


@pytest.fixture(autouse=True)
def inside(folder, monkeypatch):
    monkeypatch.chdir(folder)


def test_the_command_line_offers_every_method():
    assert list(BehaviourMethodOption) == list(options.BehaviourMethod)


@pytest.mark.parametrize("option", ["", "--best-path"])
def test_exported_frames_are_tracked_row_for_row(option):
    frames, answers = rows(Path("frames.csv").read_text()), rows(behaviour(f"track model frames.csv {option}").stdout)
    assert list(frames[0]) == ["session", "user", "time", "label", *FEATURES]
    assert list(answers[0]) == ["session", "user", "time", "label", "confidence"]
    assert [(row["user"], row["time"]) for row in answers] == [(row["user"], row["time"]) for row in frames]
    assert {row["user"] for row in answers} == {"'=1+1", "007", "c"}
    assert sum(one["label"] == other["label"] for one, other in zip(frames, answers, strict=True)) > 0.9 * len(frames)


def test_classify_answers_once_a_session():
    first = Path("frames.csv").read_text().splitlines()[:5]
    Path("one.csv").write_text("\n".join(first))
    assert [(row["frames"], row["label"]) for row in rows(behaviour("classify model one.csv").stdout)] == [
        ("4", "scanning")
    ]


def test_frames_of_another_length_get_a_warning():
    behaviour("frames --db s.db --seconds 20 --user 007 --out short.csv")
    assert "20 s apart; the model's were 60 s" in behaviour("track model short.csv").stderr


def test_named_clusters_become_a_model():
    described = behaviour("cluster frames.csv --name 1=first --model clusters --out clusters.csv").stdout
    assert all(f"recorded as {name} 100%" in described for name in MANNERS)
    names = {"first", "cluster 2", "cluster 3", "cluster 4"}
    assert {row["label"] for row in rows(Path("clusters.csv").read_text())} == names
    assert {row["label"] for row in rows(behaviour("track clusters frames.csv").stdout)} == names


def test_evaluate_prints_the_tables_or_writes_the_report():
    assert "Unsupervised  MS-MC" in behaviour("evaluate frames.csv --method ms-mc").stdout
    behaviour("evaluate frames.csv --method mc --no-unsupervised --out report.html")
    assert "half marks for confusing exploring with scanning" in Path("report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("train frames.csv", "Give --out"),
        ("train frames.csv --out frames.csv", "is being read"),
        ("train frames.csv --out m --stream reading", "Write each --stream"),
        ("track model frames.csv --out model", "is being read"),
        ("track frames.csv model", "not a Foretask model"),
        ("frames --db s.db --user nobody", 'no person "nobody"'),
        ("cluster frames.csv --method mlp", "made of Markov models"),
        ("cluster frames.csv --name 9=x", "no cluster 9"),
        ("evaluate frames.csv --similar scanning,reading", "not two of the labels"),
    ],
)
def test_mistakes_get_one_message(line, message):
    with pytest.raises(EXPECTED_ERRORS, match=message):
        behaviour(line)
