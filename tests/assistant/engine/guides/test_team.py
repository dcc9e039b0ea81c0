import shutil
import zipfile

import pytest

from assistant.engine.guides.copying import copying
from assistant.engine.guides.drafts import draft_guide, export_guide
from assistant.engine.guides.installed import NeededApp, read_guide, write_guide
from assistant.engine.guides.pictures import add_guide_pictures
from assistant.engine.guides.team import set_team_folder
from assistant.engine.procedures.procedure import picture_name
from assistant.errors import UserError
from assistant.home import Home
from tests.assistant.engine.procedures.authoring import approve, png, review_of, show, walk
from tests.assistant.engine.traces import EXPORT, Desk


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("author")
    author = Desk(Home(folder / "home"))
    author.assistant.update_settings(consented=True, apps=("Writer",))
    review = show(author, "Export", EXPORT, pictures=True)
    review.change(0, words="First edition")
    approve(author, review)
    store = author.assistant.store
    export_guide(store, draft_guide(store, ["Export"]), "Office", [NeededApp(name="Writer")], folder / "g.foretask")
    author.assistant.close()
    return read_guide(folder / "g.foretask")


@pytest.fixture
def team(desk, tmp_path):
    (folder := tmp_path / "team").mkdir()
    (folder / "readme.txt").write_text("Our guides")
    set_team_folder(desk.home, folder)
    return folder


def publish(guide, path, later=0, apps=("Writer",), **first_step):
    notes = guide.model.notes
    edition = notes["guide"] | {"exported_at": guide.edition.exported_at + later, "apps": [{"name": a} for a in apps]}
    first, *others = notes["procedures"]["Export"]["steps"]
    procedures = {"Export": {"steps": [first | first_step, *others]}}
    write_guide(path, guide.model.with_notes(guide=edition, procedures=procedures), guide.pngs)


def first_step(desk):
    desk.wait(60)
    desk.settle(lambda: not desk.assistant.team.is_looking)
    return walk(desk, "Export")[0] if desk.assistant.library.goals else None


def test_guides_appear_update_and_go_by_themselves(desk, team, original):
    assert first_step(desk) is None
    publish(original, team / "old.foretask")
    assert first_step(desk) == "First edition"
    publish(original, team / "New.FORETASK", later=5, words="Second edition")
    assert first_step(desk) == "Second edition"
    (team / "New.FORETASK").unlink()
    assert first_step(desk) == "Second edition"
    (team / "old.foretask").unlink()
    assert first_step(desk) is None


def test_an_edition_that_needs_another_application_waits_for_consent(desk, team, original):
    publish(original, team / "g.foretask")
    first_step(desk)
    publish(original, team / "g.foretask", 5, ("Writer", "Thunderbird"), words="With mail")
    assert first_step(desk) == "First edition"
    assert [offer.lacking for offer in desk.assistant.team.asking] == [("Thunderbird",)]
    assert desk.capture.policy.apps == ("Writer",)
    desk.assistant.update_settings(apps=("Writer", "Thunderbird"))
    assert (first_step(desk), desk.assistant.team.asking) == ("With mail", [])


def test_a_half_copied_file_or_a_lost_drive_takes_no_guide_away(desk, team, original):
    publish(original, team / "g.foretask")
    first_step(desk)
    (team / "g.foretask").write_bytes(original.path.read_bytes()[:900])
    assert (first_step(desk), len(desk.assistant.team.problems)) == ("First edition", 1)
    shutil.rmtree(team)
    assert first_step(desk) and "cannot be reached" in desk.assistant.team.problems[0]
    team.mkdir()
    assert first_step(desk)


def test_a_guide_that_was_removed_stays_away_and_is_offered(desk, team, original):
    publish(original, team / "g.foretask")
    first_step(desk)
    desk.home.guide_files[0].unlink()
    desk.restart()
    publish(original, team / "g.foretask", later=5)
    assert (first_step(desk), len(desk.assistant.team.offers), desk.assistant.team.asking) == (None, 1, [])


def test_a_received_task_is_copied_and_edited(desk, team, original):
    publish(original, team / "g.foretask")
    first_step(desk)
    assistant = desk.assistant
    copy = copying(assistant.library, "Export", {}, assistant.settings.person, "Mine")
    copy.change(assistant.store)
    with pytest.raises(UserError, match="already have"):
        copy.change(assistant.store)
    review = review_of(desk, "Mine")
    assert [step.picture().png for step in review.steps] == [png(number) for number in range(5)]
    review.change(1, words="My own way")
    approve(desk, review)
    desk.train()
    assert (walk(desk, "Mine")[:2], walk(desk, "Export")[1]) == (
        ["First edition", "My own way"],
        "Choose “Export as PDF”",
    )
    assistant.guidance.end_walkthrough()
    desk.do(*EXPORT[:3])
    assert desk.hint.goal == "Mine"


@pytest.mark.parametrize(
    "content",
    [b"<svg/>", png()[:-30], png(size=(5000, 60)), png() + bytes(2**20), None],
    ids=["no PNG", "cut short", "too wide", "too large", "missing"],
)
def test_a_guide_with_a_bad_picture_is_refused(original, tmp_path, content):
    name, path = picture_name(content or b"gone"), tmp_path / "g.foretask"
    publish(original, path, picture={"name": name})
    add_guide_pictures(path, {name: content} if content else {})
    assert zipfile.is_zipfile(path)
    with pytest.raises(UserError, match="cannot be used: a picture"):
        read_guide(path)
