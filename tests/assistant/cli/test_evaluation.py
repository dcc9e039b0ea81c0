import csv
import io
import json

import pytest
from typer.testing import CliRunner

from assistant.cli.main import app
from assistant.cli.progress import progress_bar
from assistant.engine.learning.training import train_home
from assistant.errors import UserError
from assistant.home import Home
from db.store import Store
from trainer.runtime.model import Model


def foretask(*arguments):
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.fixture(autouse=True)
def simulated_store(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    paths = {"=1+1": ("abe", "cde"), "Send": ("cdf", "abf")}
    events = [f"{goal}{n},u{n},{goal},{action}" for n in range(40) for goal in paths for action in paths[goal][n % 2]]
    users = [f"u{n},{('pc', 'phone')[n % 2]}" for n in range(40)]
    (tmp_path / "events.csv").write_text("\n".join(["episode,user,goal,action", *events]))
    (tmp_path / "users.csv").write_text("\n".join(["user,device", *users]))
    foretask("import", "events.csv", "--users", "users.csv", "--db", "s.db")


def test_show_prints_a_saved_crf_tree():
    foretask("train", "--db", "s.db", "--out", "m.foretask", "--method", "crf-tree")
    tree = json.loads(foretask("show", "m.foretask", "--json"))["goals"]["Send"]
    assert (tree["attribute"], list(tree["children"])) == ("device", ["pc", "phone"])
    assert (tree["children"]["pc"]["attribute"], tree["children"]["pc"]["children"]) == (None, {})
    assert "20 of 20: c → d → f" in foretask("show", "m.foretask")


def test_evaluate_writes_a_page_and_a_table_and_may_replace_its_own(tmp_path):
    (tmp_path / "r.csv").write_text("measure,method,value,total,split,goal,step,level\nold")
    printed = foretask("evaluate", "--db", "s.db", "--out", "r.html", "--methods", "hmm-tree", "--splits", "2")
    assert printed.splitlines()[1].split()[:2] == ["hmm-tree", "1.000"]
    assert "People whose device is pc" in (tmp_path / "r.html").read_text(encoding="utf-8")
    goals = {row["goal"] for row in csv.DictReader(io.StringIO((tmp_path / "r.csv").read_text()))}
    assert goals == {"", "Send", "'=1+1"}


@pytest.mark.parametrize(("out", "message"), [("events.html", "would be replaced"), ("s.db", "ends in .html")])
def test_evaluate_never_replaces_data(out, message):
    with pytest.raises(UserError, match=message):
        foretask("evaluate", "--db", "s.db", "--out", out)


@pytest.mark.parametrize("is_terminal", [True, False])
def test_progress_shows_on_a_terminal_only_and_takes_no_markup(is_terminal, monkeypatch):
    stream = io.StringIO()
    stream.isatty = lambda: is_terminal
    monkeypatch.setattr("sys.stderr", stream)
    monkeypatch.setenv("TERM", "xterm")
    with progress_bar("Work") as progress:
        progress(0.5, "[/b]")
    assert "[/b]" in stream.getvalue() if is_terminal else not stream.getvalue()


def test_evaluate_stream_scores_the_live_predictor_with_and_without_profiles(tmp_path):
    paths = {"A": ("abcde", "avwxy"), "B": ("avwxy", "abcde"), "C": ("klmn", "klmn"), "D": ("opqr", "opqr")}
    rows = [f"{goal}{n}x,u{n},{goal},{action}" for n in range(40) for goal in paths for action in paths[goal][n % 2]]
    (tmp_path / "events.csv").write_text("\n".join(["episode,user,goal,action", *rows]))
    foretask("import", "events.csv", "--users", "users.csv", "--db", "t.db")
    printed = foretask("evaluate", "--stream", "--db", "t.db", "--out", "r.html", "--splits", "2")
    assert printed.splitlines()[0].split() == ["method", "profile", "shown", "precision", "helped", "false"]
    helped = {row["profile"]: float(row["helped"]) for row in csv.DictReader((tmp_path / "r.csv").read_text().split())}
    assert helped["with"] > helped["without"] + 0.2
    assert "Foretask (auto)" in (tmp_path / "r.html").read_text(encoding="utf-8")


def test_a_chosen_method_outlives_its_model_until_another_is_chosen():
    home = Home.default().create()
    foretask("import", "events.csv", "--users", "users.csv")
    for options, method in (["--method", "single-hmm", "--states", "2"], "single-hmm"), ([], "auto"):
        foretask("train", *options)
        foretask("train", "--out", "elsewhere.foretask", "--method", "hmm-tree")
        home.model.unlink()
        with Store.open(home.store) as store:
            train_home(store, home, lambda fraction, text: None)
        assert Model.load(home.model).method == method
