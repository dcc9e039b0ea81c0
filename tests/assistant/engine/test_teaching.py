import zipfile

import pytest

from assistant.capture.actions import Action, Role
from assistant.capture.clues import Clues
from assistant.capture.events import Event, EventKind, Obstacle, Picture, Unheard
from assistant.engine.guides.drafts import Name, NameKind, draft_guide, export_guide
from assistant.engine.guides.installed import install_guide, read_guide
from assistant.engine.hints.phrases import instruction
from assistant.engine.learning.corpus import load_corpus
from assistant.engine.learning.predicting import known_as
from assistant.engine.procedures.drafting import draft_procedure
from assistant.engine.tasks import list_tasks
from assistant.errors import UserError
from db.queries.goals import set_wording
from tests.assistant.engine.procedures.authoring import CONTROL, png
from tests.assistant.engine.traces import EXPORT, TABLE, event
from trainer.runtime.model import Model


def examples(desk):
    desk.assistant.training.cancel()
    desk.assistant.flush()
    return [list(each.actions) for each in load_corpus(desk.assistant.store) if each.goal]


def words(desk, goal):
    return [step.text for step in desk.assistant.library.own_ways(goal, {})[0].steps]


def grant(user, group):
    return [
        event("Writer: link Site > Users", clues=Clues(is_record=True, position=1)),
        event(f"Writer: link list > {user}", clues=Clues(holder="People", is_record=True, position=1)),
        event("Writer: button Edit", clues=Clues(row=user, caption="Accounts", twins=3)),
        event(f"Writer: row Groups > {group}", clues=Clues()),
        "Writer: button Save",
    ]


@pytest.mark.parametrize(
    ("holder", "named"), [("Works Ltd.", "Works Ltd."), ("These are the files that you sent last week.", "Outbox")]
)
def test_a_list_is_not_called_by_the_sentence_that_explains_it(holder, named):
    text = instruction("Files: row list > *", Clues(holder=holder, caption="Outbox"))
    assert text == f"Select the item that you need in “{named}”"


def test_capture_gathers_clues_only_while_a_task_is_taught(desk):
    desk.assistant.teaching.start("Export")
    assert desk.capture.policy.teaching
    desk.assistant.teaching.discard()
    assert not desk.capture.policy.teaching


def test_an_application_that_was_not_chosen_is_named_and_can_be_chosen(desk):
    teaching = desk.assistant.teaching
    teaching.start("Crop")
    desk.report(Unheard(Obstacle.APP_NOT_CHOSEN, "GIMP", "GIMP is not recorded."))
    with pytest.raises(UserError, match="GIMP is not recorded"):
        teaching.finish()
    teaching.allow()
    assert (desk.capture.policy.apps, teaching.obstacle, teaching.name) == (("Writer", "GIMP"), None, "Crop")


@pytest.mark.parametrize("way_back", [[], ["Writer: link Home"], [EXPORT[0], "Writer: menu item File > Close"]])
def test_getting_back_to_the_start_is_not_part_of_the_next_example(desk, way_back):
    teaching = desk.assistant.teaching
    teaching.start("Export")
    for _ in range(2):
        desk.do(*EXPORT)
        assert len(teaching.steps) == len(EXPORT)
        teaching.finish(repeat=True)
        desk.do(*way_back)
    teaching.discard()
    assert examples(desk) == [EXPORT] * 2


def test_an_example_may_begin_in_another_way(desk):
    teaching, by_keys = desk.assistant.teaching, ["Writer: shortcut Ctrl+E", *EXPORT[2:]]
    teaching.start("Export")
    for example in (EXPORT, ["Writer: link Home", *by_keys]):
        desk.do(*example)
        teaching.finish(repeat=True)
    teaching.start_here()
    desk.do(*TABLE)
    teaching.finish(repeat=True)
    desk.do("Writer: link Home")
    teaching.finish()
    assert examples(desk) == [EXPORT, by_keys, TABLE]


def test_an_unnamed_step_is_kept_and_the_task_is_ready_once_it_is_described(desk):
    shown = ["Writer: right-click unknown", "Writer: menu item Cut", "Writer: unknown", "Writer: menu item Paste"]
    desk.teach("Move", *[shown] * 3)
    assistant = desk.assistant
    (task,) = list_tasks(assistant.store, assistant.library)
    assert task.flaws == ("Step 1 has no name", "Step 3 has no name") and "Ready" not in task.summary
    steps = assistant.library.own_ways("Move", {})[0].steps
    for step, text in zip(steps[::2], ("Right-click the file", "Click the folder"), strict=True):
        set_wording(assistant.store, "Move", step.token, text)
    assistant.reload()
    desk.settle()
    assert not list_tasks(assistant.store, assistant.library)[0].flaws
    assistant.guidance.walk_through("Move")
    said = []
    for action in shown:
        said.append(desk.look())
        desk.do(action)
    assert said == ["Right-click the file", "Choose “Cut”", "Click the folder", "Choose “Paste”"]


def test_a_click_that_had_no_name_in_some_examples_has_its_name_from_the_others(desk):
    named = [event(label, clues=Clues()) for label in EXPORT]
    desk.teach("Export", *([*named[:at], "Writer: unknown", *named[at + 1 :]] for at in (1, 2, 1)))
    assert examples(desk) == [EXPORT] * 3


@pytest.mark.parametrize("keys", [[], ["Ctrl+A"], ["End", "Shift+Home", "Backspace"]])
def test_getting_into_a_field_and_clearing_it_belong_to_typing_in_it(desk, keys):
    pressed = [f"Writer: shortcut {each}" for each in keys]
    desk.teach("Size", ["Writer: shortcut Ctrl+A", "Writer: field Size", *pressed, "Writer: typing in Size"])
    assert words(desk, "Size") == ["Press Ctrl+A", "Type in “Size”"]


def test_a_field_that_the_author_cleared_is_to_be_replaced(desk):
    typing = event("Writer: typing in Size", clues=Clues())
    desk.teach("Size", ["Writer: field Size", "Writer: shortcut Ctrl+A", typing])
    desk.assistant.guidance.walk_through("Size")
    assert desk.assistant.guidance.walkthrough.hint.note == "Replace the text that is there."


def test_rows_that_the_arrow_keys_passed_over_are_no_steps(desk):
    rows = [event(f"Writer: row Pages > {name}", clues=Clues(), replaces_last=name != "A") for name in "ABC"]
    desk.teach("Page", [EXPORT[0], *rows, EXPORT[-1]])
    assert words(desk, "Page")[1:] == ["Select “C”", "Click “Export”"]


def test_a_setting_that_the_dialog_remembered_after_the_first_example_is_still_a_step(desk):
    tick = event("Writer: set check box PDF Options > Tagged PDF = on", clues=Clues())
    export = event(EXPORT[-1], clues=Clues())
    desk.teach("Export", [*EXPORT[:2], tick, export], *[[*EXPORT[:2], export]] * 2)
    assert words(desk, "Export")[2:] == ["Tick “Tagged PDF”", "Click “Export”"]


def test_a_step_that_cannot_be_found_again_is_named(desk):
    desk.teach("Export", *[[*EXPORT, event("Writer: button OK", clues=Clues(is_findable=False))]] * 3)
    assert "Step 6 cannot be found" in list_tasks(desk.assistant.store, desk.assistant.library)[0].summary


@pytest.mark.parametrize(
    "shown",
    [
        [("ann", "Editors")],
        [("ann", "Editors"), ("bob", "Editors"), ("cy", "Viewers")],
        [("ann", "Editors"), ("ann", "Editors"), ("cy", "Editors")],
    ],
    ids=["once", "a slip", "one record twice"],
)
def test_the_record_is_any_row_and_the_choice_that_defines_the_task_stays(desk, shown):
    desk.teach("Grant", *(grant(*each) for each in shown))
    first, record, _, group, _ = words(desk, "Grant")
    assert (first, group) == ("Follow the “Users” link", "Select “Editors”")
    assert record == "Follow the link that you need in “People”"
    assert len(desk.assistant.library.ways("Grant", {})) == 1


def test_a_button_that_is_named_after_its_record_is_any_such_button_in_the_review(desk):
    def opening(name):
        return Event(0, EventKind.CLICK, Action("Writer", Role.BUTTON, name, ("Folders",), True), clues=Clues())

    desk.teach("Share", *([opening(name), "Writer: button Share"] for name in ("Bills", "Plans", "Trips")))
    drafted, _ = draft_procedure(desk.assistant.store, "Share", desk.assistant.settings.person)
    assert drafted.procedure.as_steps()[0].text == "Click the button that you need in “Folders”"


def test_a_control_in_each_record_s_row_is_that_of_the_record_at_hand(desk):
    desk.teach("Grant", *(grant(user, "Editors") for user in ("ann", "bob", "cy")))
    assert words(desk, "Grant")[2] == "Click “Edit” beside the item that you need"


@pytest.mark.parametrize("label", ["link list > dee", "link Other > dee", "row Groups > Viewers", "link list > ann"])
def test_predict_and_the_overlay_know_an_action_by_the_same_name(desk, label):
    desk.teach("Grant", *(grant(user, "Editors") for user in ("ann", "bob", "cy")))
    library, label = desk.assistant.library, f"Writer: {label}"
    known = known_as(Model.load(desk.home.model), label)
    assert library.evidence(library.deed(event(label))) == [desk.assistant.store.key.token(known)]
    assert known == ("Writer: link list > *" if "list" in label else label)


@pytest.mark.parametrize(
    ("folders", "drop"), [(("Bills", "Bills", "Bills"), "“Bills”"), (("Bills", "Plans", "Trips"), "“Folders”")]
)
def test_each_end_of_a_drag_may_be_any_row(desk, folders, drop):
    def move(number, folder):
        return [f"Writer: drag row Files > {number}.txt → Writer: row Folders > {folder}", "Writer: button Save"]

    desk.teach("Move", *(move(*each) for each in enumerate(folders)))
    assert words(desk, "Move")[0] == f"Drag the item that you need in “Files” to {drop}"
    desk.assistant.guidance.walk_through("Move")
    desk.do(move(7, folders[0])[0])
    assert desk.look() == "Click “Save”"


def test_a_guide_carries_the_clues_that_its_author_saw_and_none_that_were_withheld(desk, tmp_path):
    desk.teach("Grant", grant("ann", "Editors"))
    store, path = desk.assistant.store, tmp_path / "guide"
    draft = draft_guide(store, ["Grant"])
    assert {name.text for name in draft.names() if name.kind is NameKind.CLUE} == {"People", "ann", "Accounts"}
    export_guide(store, draft.without({Name(NameKind.CLUE, "ann")}), "Admin", (), path)
    with zipfile.ZipFile(path) as archive:
        assert not any(b'"ann"' in archive.read(name) or b"> ann" in archive.read(name) for name in archive.namelist())
    install_guide(desk.home, store, read_guide(path))
    desk.restart()
    assert words(desk, "Grant (Admin)")[2] == "Click “Edit” under “Accounts”"


@pytest.mark.parametrize(
    ("label", "text"),
    [
        ("App: set check box Wrap = off", "Clear “Wrap”"),
        ("App: set button Bold = on", "Click “Bold” to turn it on"),
        ("App: set option Send? = Yes", "Select “Yes” under “Send?”"),
        ("App: set choice Rule >  = is", "Choose “is”"),
        ("App: set choice Customer = *", "Choose the entry that you need in “Customer”"),
        ("App: right-click row list > *", "Right-click the item that you need"),
        ("App: cell sheet > *", "Select the cell that you need"),
        ("App: set row Pages > Load = expanded", "Click the arrow beside “Load” to open it"),
        ("App: button", "Click the ringed button"),
        ("App: right-click list Files", "Right-click an empty part of “Files”"),
        ("App: typing in document", "Type your text"),
        ("App: drag row Files > a → App: row list > Archive", "Drag “a” to “Archive”"),
    ],
)
def test_a_step_says_what_to_reach_in_words_that_the_screen_shows(label, text):
    assert instruction(label) == text


def test_unnamed_first_steps_do_not_cut_the_next_example_short(desk):
    teaching = desk.assistant.teaching
    teaching.start("Export")
    desk.do("Writer: unknown", "Writer: unknown", *EXPORT[2:])
    teaching.finish(repeat=True)
    desk.do("Writer: link Home", *EXPORT)
    assert [step.token for step in teaching.steps] == EXPORT


def finish_at_once(desk, repeat=False, receiver=None):
    """Gives the last step's picture, which is still on its way."""
    desk.assistant.teaching.start("Export", pictures=True, receiver=receiver)
    desk.do(*EXPORT)
    desk.assistant.teaching.finish(repeat)
    return Picture(desk.now, png(), CONTROL)


@pytest.mark.parametrize("repeat", [False, True])
def test_the_last_picture_is_kept_though_it_comes_after_finish(desk, repeat):
    late = finish_at_once(desk, repeat)
    desk.assistant.teaching.finish()
    desk.do(TABLE[0])
    assert desk.capture.policy.pictures
    desk.report(Picture(desk.now, png(1), CONTROL))
    desk.report(late)
    assert (desk.assistant.teaching.name, desk.capture.policy.pictures, examples(desk)) == (None, False, [EXPORT])
    (procedure, pngs), _ = draft_procedure(desk.assistant.store, "Export", desk.assistant.settings.person)
    assert pngs == {procedure.steps[-1].picture.name: late.png}


def test_a_step_that_is_recorded_again_gets_its_late_picture(desk):
    received = []
    late = finish_at_once(desk, receiver=lambda steps, pictures: received.append((len(steps), pictures)))
    desk.do(TABLE[0])
    desk.report(late)
    assert (received, examples(desk)) == ([(len(EXPORT), [late])], [])


@pytest.mark.parametrize("go_on", [lambda desk: desk.wait(2), lambda desk: desk.restart()], ids=["waits", "quits"])
def test_the_example_is_kept_if_its_last_picture_never_comes(desk, go_on):
    finish_at_once(desk)
    go_on(desk)
    assert (desk.assistant.teaching.name, desk.capture.policy.pictures, examples(desk)) == (None, False, [EXPORT])
