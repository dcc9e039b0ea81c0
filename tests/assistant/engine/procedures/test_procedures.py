import shutil
import zipfile
from dataclasses import replace
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from assistant.capture.clues import Clues
from assistant.engine.documents.content import compose
from assistant.engine.guides.drafts import Name, NameKind, draft_guide, export_guide
from assistant.engine.guides.installed import install_guide, read_guide
from assistant.engine.hints.step import Illustration
from assistant.engine.procedures.drafting import Illustrated
from assistant.engine.procedures.editing import Review
from assistant.engine.procedures.pictures import blacked_out, cropped, picture_size
from assistant.engine.procedures.procedure import Procedure, ProcedureStep
from assistant.engine.procedures.stored import stored_procedures
from assistant.errors import UserError
from assistant.home import Home
from db.deletion.forgetting import forget
from db.merging import merge_stores
from db.queries import goals
from db.store import Store
from tests.assistant.engine.procedures.authoring import (
    CONTROL,
    SECRET,
    SECRET_BOX,
    approve,
    colours_in,
    png,
    review_of,
    show,
    walk,
)
from tests.assistant.engine.traces import EXPORT, Desk, event
from tests.assistant.ui.views.samples import record
from trainer.runtime.episodes import Episode

SLIP = "Writer: button Bold"
FILING = [
    event("Writer: row Inbox > Invoice 1043", clues=Clues(is_record=True, label="Invoice 1043")),
    event("Writer: button Move", clues=Clues(row="Invoice 1043", twins=9, position=4)),
    event("Writer: row Folders > Archive", clues=Clues(is_record=True)),
]


def bytes_under(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())


def test_one_approved_example_is_walked_through_before_any_training(desk):
    review = show(desk, "Export", [SLIP, *EXPORT])
    review.delete(0)
    review.move(3, 2)
    review.add_manual(4)
    review.change(4, words="Ask for a signature", warning="Not by e-mail")
    approve(desk, review)
    assert not desk.home.model.exists()
    assert walk(desk, "Export")[2:5] == ["Select “Lossless”", "Tick or clear “Tagged PDF”", "Ask for a signature"]
    desk.do(*EXPORT[:2], EXPORT[3], EXPORT[2])
    assert desk.assistant.guidance.walkthrough.hint.steps[0].warning == "Not by e-mail"
    desk.do(EXPORT[4])
    assert desk.assistant.guidance.walkthrough.ending == "Done"


def test_further_examples_undo_no_edit_and_hints_follow_the_procedure(desk):
    review = show(desk, "Export", [*EXPORT[:2], SLIP, *EXPORT[2:]])
    review.delete(2)
    review.change(2, words="Tick this, for screen readers")
    review.add_manual(3)
    review.change(3, words="Check the page size")
    approve(desk, review)
    approved = walk(desk, "Export")
    desk.teach("Export", *[[*EXPORT[:2], SLIP, EXPORT[3], EXPORT[2], EXPORT[4]]] * 4)
    library = desk.assistant.library
    assert [[step.text for step in way.steps] for way in library.ways("Export", {})] == [approved]
    assert desk.assistant.store.key.token(SLIP) not in library.own_model.vocabulary
    for done, hinted in ((EXPORT[:2], approved[2]), (EXPORT[2:3], approved[3]), (EXPORT[3:4], approved[5])):
        desk.do(*done)
        assert desk.hint.instruction == hinted


def test_another_user_type_keeps_its_own_path_with_the_authors_words(desk):
    review = show(desk, "Export", EXPORT)
    review.change(4, words="Press Export, and wait")
    review.add_manual(4)
    review.change(4, words="Check the page size")
    approve(desk, review)
    quick = ["Writer: button Export directly", "Writer: tab PDF Options > General", EXPORT[4]]
    kinds = {"beginner": EXPORT, "expert": quick}
    people = [Episode(f"{k}{n}", "Export", way, {"level": k}) for k, way in kinds.items() for n in range(8)]
    record(desk.assistant.store, people * 2)
    desk.train()
    beginner, expert = (desk.assistant.library.own_ways("Export", {"level": kind})[0].steps for kind in kinds)
    assert (len(beginner), expert[0].text) == (6, "Click “Export directly”")
    assert [step.text for step in expert[2:]] == ["Check the page size", "Press Export, and wait"]


@pytest.mark.parametrize("is_any", [True, False])
def test_the_author_decides_between_this_value_and_any_record(desk, is_any):
    review = show(desk, "File", FILING)
    assert [step.is_any_record for step in review.procedure.steps] == [True, False, False]
    review.change(0, is_any_record=is_any)
    review.change(2, is_any_record=not is_any)
    approve(desk, review)
    desk.train()
    assert ["need" in text for text in walk(desk, "File")] == [is_any, is_any, not is_any]
    shared = repr(draft_guide(desk.assistant.store, ["File"]).names())
    assert ("1043" in shared, "Archive" in shared) == (not is_any, is_any)


def test_a_box_in_the_row_of_any_record_is_that_of_the_record_at_hand(desk):
    box = event("Writer: set check box list > = on", clues=Clues(row="Invoice 1043", twins=9, position=4))
    review = show(desk, "Remove", [box, "Writer: button Remove"])
    review.change(0, is_any_record=True)
    approve(desk, review)
    assert walk(desk, "Remove")[0] == "Tick the check box beside the item that you need"


def test_a_task_starts_at_the_page_of_its_first_step_and_a_card_there_may_be_any_record(desk):
    card = event("wiki: button Pages > Holidays", clues=Clues(caption="Pages", twins=1, position=1, layer="main"))
    later = replace(event("wiki: button Save", clues=Clues(twins=1)), address="http://wiki:8080/edit/holidays")
    review = show(desk, "Edit", [replace(card, address="http://wiki:8080/pages"), later])
    assert review.procedure.start == "http://wiki:8080/pages"
    assert [step.record for step in review.procedure.steps] == ["Holidays", ""]
    review.change(0, is_any_record=True)
    approve(desk, review)
    assert walk(desk, "Edit")[0] == "Click the button that you need in “Pages”"
    assert b"edit/holidays" not in bytes_under(desk.home.folder)


def test_the_note_of_a_typing_step_stays_until_the_person_does_something_else(desk):
    review = show(desk, "Name", ["Writer: typing in Title", "Writer: button Apply", "Writer: button Close"])
    review.change(0, note="Year, then client.", warning="No spaces.")
    approve(desk, review)
    walk(desk, "Name")
    notes = []
    for action in ("Writer: typing in Title", "Writer: button Apply"):
        desk.do(action)
        notes.append(desk.assistant.guidance.walkthrough.hint.typing_note)
    assert notes == ["While you type: Year, then client. No spaces.", ""]


def test_doubtful_steps_are_marked_until_they_are_dealt_with(desk):
    shown = ["Writer: menu Edit", *EXPORT[:2], "Writer: unknown", "Writer: shortcut Ctrl+Z", EXPORT[4], EXPORT[4]]
    review = show(desk, "Export", shown)
    assert [bool(doubt) for doubt in review.doubts] == [True, False, False, True, True, False, True]
    review.change(3, words="Drag the margin")
    assert not review.doubts[3]
    approve(desk, review)
    assert not any(review_of(desk, "Export").doubts)


def test_a_menu_item_that_is_recorded_again_brings_its_menu_along(desk):
    review = show(desk, "Export", EXPORT)
    review.change(0, note="Top left")
    review.retake(1, [ProcedureStep(label=each) for each in (EXPORT[0], "Writer: menu item File > Export")], {})
    assert [(step.text, step.note) for step in review.steps[:2]] == [
        ("Open the “File” menu", "Top left"),
        ("Choose “Export”", ""),
    ]
    assert len(review.steps) == 5


def test_a_manual_step_needs_words_and_a_task_needs_steps(desk):
    review = show(desk, "Export", EXPORT[:1])
    with pytest.raises(UserError, match="from 1 to"):
        review.delete(0)
    review.add_manual(1)
    with pytest.raises(UserError, match="Step 2 is a manual step without words"):
        review.approval()


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(["delete", "move", "manual", "optional"]), st.integers(0), st.integers(0))))
def test_undo_and_redo_retrace_every_change(changes):
    review = Review("Export", Illustrated(Procedure(steps=[ProcedureStep(label=each) for each in EXPORT])), "me")
    history = [review.procedure]
    for kind, *places in changes:
        steps = review.procedure.steps
        at, to = (place % len(steps) for place in places)
        if kind == "delete" and len(steps) > 1:
            review.delete(at)
        elif kind == "move":
            review.move(at, to)
        elif kind == "manual":
            review.add_manual(at)
        else:
            review.change(at, is_optional=not steps[at].is_optional)
        history += [review.procedure] if review.procedure != history[-1] else []
    for go, expected in ((review.undo, history[-2::-1]), (review.redo, history[1:])):
        assert [(go(), review.procedure)[1] for _ in history[1:]] == expected[: len(history) - 1]


def test_without_the_switch_no_picture_is_stored(desk):
    approve(desk, show(desk, "Export", EXPORT))
    assert b"\x89PNG" not in bytes_under(desk.home.folder)


def test_what_is_blacked_out_is_in_no_stored_or_shared_byte(desk, tmp_path):
    store, guide = desk.assistant.store, tmp_path / "export.foretask"
    review = show(desk, "Export", EXPORT[:3], pictures=True)
    store.backups.make()
    originals = [step.picture().png for step in review.steps]
    assert all(original in bytes_under(desk.home.folder) for original in originals)
    review.set_picture(0, blacked_out(review.steps[0].picture(), SECRET_BOX))
    review.set_picture(1, None)
    approve(desk, review)
    assert [original in bytes_under(desk.home.folder) for original in originals] == [False, False, True]
    store.backups.make()
    review = review_of(desk, "Export")
    review.set_picture(2, cropped(review.steps[2].picture(), (150, 80, 500, 500)))
    approve(desk, review)
    assert originals[2] not in bytes_under(desk.home.folder)
    export_guide(store, draft_guide(store, ["Export"]), "Exports", (), guide)
    pngs = read_guide(guide).pngs.values()
    assert sorted(map(picture_size, pngs)) == [(170, 120), (320, 200)]
    assert not any(SECRET in colours_in(each) for each in pngs)
    assert sum("picture" in name for name in zipfile.ZipFile(guide).namelist()) == 2
    assert guide.stat().st_mode & 0o044 == 0o044

    colleague = Desk(Home(tmp_path / "colleague"))
    install_guide(colleague.home, colleague.assistant.store, read_guide(guide))
    colleague.restart()
    steps = colleague.assistant.library.own_ways("Export", {})[0].steps
    assert [step.picture and step.picture().control for step in steps] == [CONTROL, None, (50, 20, 50, 20)]
    colleague.assistant.close()


def test_cropping_the_control_away_drops_its_mark():
    assert cropped(Illustration(png(), CONTROL), (0, 0, 100, 100)).control is None


def test_what_is_withheld_from_a_guide_leaves_its_procedure_too(desk):
    review = show(desk, "Export", EXPORT, pictures=True)
    review.describe(description="For the Meier case")
    review.change(3, note="Ask Dana")
    approve(desk, review)
    draft = draft_guide(desk.assistant.store, ["Export"])
    withheld = [
        *(Name(NameKind.WORDING, text) for text in ("For the Meier case", "Ask Dana")),
        Name(NameKind.STEP, EXPORT[2]),
        Name(NameKind.PICTURE, "Export, step 1"),
    ]
    assert set(withheld) <= set(draft.names())
    left = draft.without(withheld)
    assert not any(word in repr(left.procedures) for word in ("Meier", "Dana", "Tagged"))
    assert len(left.picture_names()) == 3


def test_a_procedure_follows_its_task_and_goes_with_it_or_its_person(desk):
    store = desk.assistant.store
    for task in ("Export", "Other"):
        approve(desk, show(desk, task, EXPORT, pictures=True))
    goals.rename_goal(store, "Export", "Write a PDF")
    goals.delete_goal(store, "Other")
    assert list(stored_procedures(store)) == ["Write a PDF"]
    forget(store, desk.assistant.settings.person)
    assert (stored_procedures(store), b"\x89PNG" in bytes_under(desk.home.folder)) == ({}, False)


def test_a_merge_takes_the_later_approval_and_brings_no_picture_back(desk, tmp_path):
    store, earlier = desk.assistant.store, tmp_path / "earlier.db"
    review = show(desk, "Export", EXPORT[:1], pictures=True)
    original = review.steps[0].picture().png
    store.backups.make()
    shutil.copy(store.backups.newest_first()[0], earlier)
    review.set_picture(0, blacked_out(review.steps[0].picture(), SECRET_BOX))
    approve(desk, review)
    merge_stores(store, [earlier])
    with Store.open(earlier) as other:
        merge_stores(other, [store.path])
        for each in (store, other):
            assert stored_procedures(each) == {"Export": review.procedure}
            with each.reading() as connection:
                kept = connection.exec_driver_sql("SELECT png FROM pictures UNION SELECT png FROM procedure_pictures")
                assert [png == original for (png,) in kept] == [False]


def test_a_box_that_is_changed_back_is_doubtful(desk):
    on, off, other = (f"Writer: set check box Find > {box}" for box in ("Regex = on", "Regex = off", "Case = on"))
    review = show(desk, "At once", [other, on, off])
    assert [bool(doubt) for doubt in review.doubts] == [False, True]
    approve(desk, review)
    assert not any(review_of(desk, "At once").doubts)
    assert [bool(doubt) for doubt in show(desk, "Later", [on, other, off]).doubts] == [False, False, True]
    assert not any(show(desk, "Meant", [on, "Writer: button Find > Next", off]).doubts)


def test_a_slip_that_is_recorded_in_a_steps_place_is_marked_and_inherits_nothing(desk):
    review = show(desk, "Export", EXPORT)
    review.change(3, note="For print", warning="Large")
    slips = [ProcedureStep(label=label) for label in ("Writer: menu View", "Writer: shortcut Escape")]
    review.retake(3, slips, {})
    assert [(bool(doubt), step.warning) for doubt, step in zip(review.doubts, review.steps, strict=True)][3:6] == [
        (True, ""),
        (True, ""),
        (False, "Large"),
    ]
    review.undo()
    review.retake(3, [ProcedureStep(label="Writer: option PDF Options > JPEG"), *slips], {})
    assert [step.note for step in review.steps[3:]] == ["For print", "", "", ""]


@pytest.mark.parametrize(("pictures", "printed"), [(False, "Type in the field"), (True, "Type in the marked field")])
def test_a_document_speaks_of_no_ring_and_the_review_asks_for_words(desk, pictures, printed):
    shown = ["Writer: button Feed the ringed plover", "Writer: typing in Rename >", "Writer: list"]
    review = show(desk, "Rename", shown, pictures)
    assert [bool(doubt) for doubt in review.doubts] == [False, not pictures, not pictures]
    review.change(2, words="Click below the ringed plover")
    assert not review.doubts[2]
    approve(desk, review)
    (chapter,) = compose(desk.assistant.library, ["Rename"], "Rename", date.today()).chapters
    texts = [step.text for step in chapter.variants[0].steps]
    assert texts == ["Click “Feed the ringed plover”", printed, "Click below the ringed plover"]


def test_edits_that_are_kept_for_later_are_neither_followed_nor_shared_until_approved(desk):
    store, review = desk.assistant.store, show(desk, "Export", EXPORT, pictures=True)
    review.change(0, note="Ask Dana")
    review.delete(2)
    review.add_manual(1)
    review.postponement().change(store)
    draft = draft_guide(store, ["Export"])
    assert (stored_procedures(store), draft.picture_names(), "Dana" in repr(draft)) == ({}, [], False)
    later = review_of(desk, "Export")
    assert (later.is_approved, later.procedure.steps) == (False, review.procedure.steps)
    assert later.steps[0].picture().png == png(0)
    later.delete(1)
    approve(desk, later)
    assert stored_procedures(store)["Export"].deleted == (EXPORT[2],)


def test_unapproved_edits_never_displace_an_approval_in_a_merge(desk, tmp_path):
    store, review, unfinished = desk.assistant.store, show(desk, "Export", EXPORT), show(desk, "Other", EXPORT)
    store.backups.make()
    shutil.copy(store.backups.newest_first()[0], tmp_path / "other.db")
    approve(desk, review)
    with Store.open(tmp_path / "other.db") as other:
        review.postponement().change(other)
        merge_stores(store, [other.path])
        merge_stores(other, [store.path])
        assert stored_procedures(store) == stored_procedures(other) == {"Export": review.procedure}
    unfinished.postponement().change(store)
    goals.merge_goals(store, "Export", "Other")
    assert stored_procedures(store) == {"Other": review.procedure}
