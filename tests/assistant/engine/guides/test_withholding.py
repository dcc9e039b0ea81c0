import pytest
from typer.testing import CliRunner

from assistant.cli.main import app
from assistant.engine.guides.drafts import Name, NameKind, draft_guide, export_guide
from assistant.engine.guides.installed import read_guide
from assistant.engine.guides.written import written_guides
from assistant.engine.procedures.pictures import cropped
from assistant.errors import UserError
from assistant.home import Home
from db.deletion.erasure import erase_store
from db.queries.goals import delete_goal, rename_goal
from db.queries.withheld import read_withheld
from tests.assistant.engine.procedures.authoring import approve, review_of, show
from tests.assistant.engine.traces import EXPORT, TABLE, Desk

ROW = "Writer: row Letters > Mrs Smith"


@pytest.fixture
def desk():
    desk = Desk(Home.default())
    desk.assistant.update_settings(consented=True, apps=("Writer",))
    review = show(desk, "Export", [*EXPORT, ROW], pictures=True)
    review.change(0, note="Ask Dana")
    review.change(5, is_any_record=False)
    approve(desk, review)
    yield desk
    desk.assistant.close()


def picture(step, task="Export"):
    return Name(NameKind.PICTURE, f"{task}, step {step}")


def share(desk, *withheld, task="Export"):
    store = desk.assistant.store
    draft = draft_guide(store, [task]).whole.without(withheld)
    export_guide(store, draft, "Office", (), desk.home.folder.with_name("office.foretask"))


def offered(desk, task="Export"):
    return set(draft_guide(desk.assistant.store, [task]).names())


def export(tmp_path, title, *more):
    arguments = ["guide", "export", "--title", title, "--out", str(tmp_path / "g"), "--yes", *more]
    return CliRunner().invoke(app, arguments, catch_exceptions=False), read_guide(tmp_path / "g")


def test_the_command_line_withholds_the_same_under_any_title(desk, tmp_path):
    share(desk, picture(2), Name(NameKind.WORDING, "Ask Dana"), Name(NameKind.STEP, ROW))
    result, guide = export(tmp_path, "Another title")
    steps = guide.procedures["Export"].steps
    assert [bool(step.picture) for step in steps] == [True, False, True, True, True, False]
    assert len(guide.pngs) == 4
    assert not any(word in f"{guide.model.notes} {guide.model.vocabulary}" for word in ("Dana", "Smith"))
    assert "stay withheld: 4" in result.stderr


def test_it_stays_withheld_through_edits_until_it_is_ticked_again(desk):
    share(desk, picture(2), Name(NameKind.WORDING, "Ask Dana"), Name(NameKind.STEP, ROW))
    review = review_of(desk, "Export")
    review.set_picture(1, cropped(review.steps[1].picture(), (0, 0, 100, 100)))
    review.change(0, note="Ask Dana first")
    review.change(5, is_any_record=True)
    review.move(1, 3)
    approve(desk, review)
    rename_goal(desk.assistant.store, "Export", "Send")
    hidden = {picture(4, "Send"), picture(6, "Send"), Name(NameKind.WORDING, "Ask Dana first")}
    assert set(draft_guide(desk.assistant.store, ["Send"]).whole.names()) - offered(desk, "Send") == hidden
    share(desk, picture(6, "Send"), task="Send")
    assert hidden - offered(desk, "Send") == {picture(6, "Send")}


def test_of_two_uses_of_a_control_only_the_withheld_picture_stays_back(desk):
    approve(desk, show(desk, "Twice", [*TABLE, *TABLE], pictures=True))
    share(desk, picture(1, "Twice"), task="Twice")
    assert draft_guide(desk.assistant.store, ["Twice"]).withheld == {picture(1, "Twice")}


def test_a_new_edition_leaves_out_the_same_tasks_and_no_deleted_name_is_kept(desk, tmp_path):
    store = desk.assistant.store
    approve(desk, show(desk, "Private", TABLE))
    export(tmp_path, "Office", "--task", "Export")
    approve(desk, show(desk, "Later", TABLE[:2]))
    assert set(export(tmp_path, "office")[1].model.goals) == {"Export", "Later"}
    delete_goal(store, "Private")
    (written,) = written_guides(desk.home, store)
    assert (written.tasks, written.left_out, written.place) == (["Export", "Later"], [], str(tmp_path / "g"))
    assert "Private" not in desk.home.written_guides.read_text()


def test_only_hashes_are_remembered_and_erasing_removes_them(desk):
    store = desk.assistant.store
    share(desk, Name(NameKind.STEP, ROW))
    assert read_withheld(store)
    assert "Smith" not in repr(read_withheld(store))
    erase_store(store)
    assert not read_withheld(store)


def test_nothing_is_written_when_only_tasks_that_were_left_out_remain(desk, tmp_path):
    approve(desk, show(desk, "Private", TABLE))
    export(tmp_path, "Office", "--task", "Export")
    delete_goal(desk.assistant.store, "Export")
    with pytest.raises(UserError, match="No step is left"):
        export(tmp_path, "Office")
