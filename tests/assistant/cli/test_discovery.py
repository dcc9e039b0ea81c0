import json

import pytest
from typer.testing import CliRunner

from assistant.capture.actions import Action, Role
from assistant.cli.main import app
from assistant.engine.learning.corpus import load_corpus
from assistant.engine.learning.routines import find_routines
from assistant.errors import UserError
from db.queries.goals import list_goals
from db.store import Store
from db.writer import NewEvent, Writer
from tests.trainer.streams.simulated import hinted
from trainer.fitting import fit

ANY_INVOICE = Action("Books", Role.ROW, "*", ("Invoices",))
PAYMENT = [Action("Books", Role.BUTTON, name) for name in ("Open", "Approve", "Pay")]
SAVE = [Action("Books", Role.MENU, "File"), Action("Books", Role.MENU_ITEM, "Save", ("File",))]


@pytest.fixture
def path(tmp_path):
    """Eight invoices, each another row, paid between other work; and File, Save as often."""
    with Store.open(tmp_path / "s.db") as store:
        writer = Writer(store, "me")
        for number in range(8):
            row = Action("Books", Role.ROW, f"Invoice {1040 + number}", ("Invoices",), is_content=True)
            other = [Action("Books", Role.BUTTON, f"Other {number}.{k}") for k in range(10)]
            for action in [*other[:5], row, *PAYMENT, *other[5:], *SAVE]:
                family = action.family.canonical if action.family else None
                writer.add(NewEvent(1.8e9, "click", action.app, action.canonical, action.is_content, family))
        writer.close()
    return tmp_path / "s.db"


def discover(path, *arguments):
    return CliRunner().invoke(app, ["discover", "--db", str(path), *arguments], catch_exceptions=False).stdout


def test_a_routine_on_varying_records_is_listed_without_their_names(path):
    assert discover(path).splitlines() == [
        "1. 4 steps, done 8 times",
        "     (a control whose name is kept private)",
        *(f"     {action.canonical}" for action in PAYMENT),
    ]


def test_the_json_holds_everything_needed_to_adopt(path):
    (routine,) = json.loads(discover(path, "--json", "--user", "me"))["routines"]
    with Store.open(path) as store:
        assert [tuple(routine["steps"])] == [found.steps for found in find_routines(store)]
        assert routine["steps"][0] == store.key.token(ANY_INVOICE.canonical)
    assert [(each["first"], each["last"]) for each in routine["occurrences"]] == [
        (5 + 16 * n, 8 + 16 * n) for n in range(8)
    ]


def test_a_named_routine_becomes_a_goal_that_is_recognised_and_no_longer_offered(path):
    assert "8 new examples" in discover(path, "--name", "1=Pay an invoice")
    with Store.open(path) as store:
        assert list_goals(store) == [("Pay an invoice", 8)]
        corpus = load_corpus(store)
    example = next(episode for episode in corpus if episode.goal)
    assert hinted(fit(corpus), example.actions)[1:] == ["Pay an invoice"] * 3
    assert discover(path).startswith("No routines found")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--name", "1=Pay", "--name", "2=Other"], "no routine 2"),
        (["--name", "Pay"], "number and a name"),
        (["--name", "1= "], "number and a name"),
        (["--user", "nobody"], "nobody with the id"),
    ],
)
def test_a_mistake_gets_a_message_and_changes_nothing(path, arguments, message):
    with pytest.raises(UserError, match=message):
        discover(path, *arguments)
    with Store.open(path) as store:
        assert list_goals(store) == []
