import pytest
from typer.testing import CliRunner

from assistant.cli.main import app
from assistant.engine.guides.installed import read_guide
from assistant.errors import UserError
from db.queries.goals import set_wording
from db.store import Store
from tests.assistant.ui.views.samples import record
from trainer.runtime.episodes import Episode

TASKS = {"Pay a bill": ("Bills", "Approve", "Pay"), "Print a list": ("Lists", "Preview", "Print")}


@pytest.fixture
def export(tmp_path):
    with Store.open(tmp_path / "s.db") as store:
        for goal, buttons in TASKS.items():
            record(store, [Episode("me", goal, [f"Books: button {name}" for name in buttons])] * 3)
    fixed = ["guide", "export", "--db", str(tmp_path / "s.db"), "--title", "Books", "--out", str(tmp_path / "g")]
    return lambda *more, answer=None: CliRunner().invoke(app, [*fixed, *more], answer, catch_exceptions=False).stdout


def test_the_chosen_task_is_reviewed_and_written(export, tmp_path):
    review = export("--task", "pay a BILL", "--yes")
    guide = read_guide(tmp_path / "g")
    assert (guide.edition.title, list(guide.model.goals)) == ("Books", ["Pay a bill"])
    assert all(name in review for name in TASKS["Pay a bill"])
    assert "Preview" not in review


def test_nothing_is_written_unless_the_review_is_accepted(export, tmp_path):
    with pytest.raises(UserError, match="Nothing was written"):
        export(answer="n\n")
    assert not (tmp_path / "g").exists()


def test_an_unknown_task_is_refused_with_the_known_ones(export):
    with pytest.raises(UserError, match=r"no task “Pay”.*Pay a bill"):
        export("--task", "Pay", "--yes")


def test_each_name_in_the_review_keeps_to_its_own_line(export, tmp_path):
    with Store.open(tmp_path / "s.db") as store:
        set_wording(store, "Pay a bill", "Books: button Pay", "Pay it\r\ntask: now\u2028or\blater")
    review = export("--task", "Pay a bill", "--title", "Two\nlines", "--yes").splitlines()
    assert {r"title: Two\nlines", r"wording: Pay it\r\ntask: now\u2028or\x08later"} <= set(review)
    assert [line for line in review if line.startswith("task")] == ["task: Pay a bill"]
