"""One demonstration with pictures is edited and put in the team's folder, where a colleague finds and follows it."""

import io
import sys

import pytest
from PIL import Image

from assistant.engine.guides.installed import read_guide
from tests.desktop.foretask import APP, Foretask
from tests.desktop.test_pictures import COVER, GREEN, RED, pixels_like

TASK, BLUE = "Claim travel expenses", "rgb(0,0,255)"
PAGE = f"""<title>Intranet</title><body style="margin:40px;font:16px sans-serif">
<h1>Expenses</h1><div style="background:{BLUE};width:300px;height:60px"></div>
<p><input type=password aria-label=Code style="background:{RED}">
<p><button>Help</button> <button style="background:{GREEN}" onclick="claim.hidden=false">New claim</button>
<div id=claim hidden><p><label><input type=checkbox id=travel> Travel</label>
<p><label>Amount <input id=amount></label>
<p><button onclick="result.textContent=`Claimed ${{amount.value}} for travel: ${{travel.checked}}`">Submit</button>
</div>
<h2 id=result></h2>"""


def files_with_pictures(home):
    return [path for path in home.folder.rglob("*") if path.is_file() and b"\x89PNG" in path.read_bytes()]


def answer_file_dialog(desktop, title, path):
    desktop.activate(title)
    desktop.key("ctrl+a")
    desktop.type(str(path))
    desktop.key("Return")


def black_out_the_top(desktop, author):
    author.click("Crop or black out", "button")
    desktop.activate("^Crop or black out")
    view = desktop.wait_until(lambda: [at for _, name, at in desktop.tree.dump(APP) if name == "Picture"])
    view = max(view, key=lambda place: place.width)
    desktop.drag((view.x + 2, view.y + 2), (view.x + view.width - 2, view.y + view.height // 2))
    author.click("Black out", "button")
    author.click("Keep changes", "button")
    desktop.activate("^Black out the same")
    desktop.key("space")  # The first picture is left as it is.
    desktop.key("Return")
    desktop.activate("^Review the steps")


@pytest.mark.alone
def test_from_one_demonstration_to_a_colleague_who_finishes_the_task(desktop, tmp_path):
    (team := tmp_path / "team").mkdir()
    site = desktop.serve({"index.html": PAGE}, host="intranet.test")
    desktop.start_chromium(site)
    cover = desktop.launch(sys.executable, "-c", COVER)
    desktop.wait_until(lambda: "covering" in cover.log())
    author = Foretask(desktop, apps=("Chromium",), sites=("intranet.test",))

    author.start_teaching("Get help")
    desktop.click("chromium", "Help", "button", rest=1)
    author.wait_for("1 step so far")
    author.click("Finish")
    author.approve()
    assert files_with_pictures(author.home) == []

    author.start_teaching(TASK, pictures=True)
    for control in (("Help", "button"), ("New claim", "button"), ("Travel", "check box"), ("Amount", "entry")):
        desktop.click("chromium", *control, rest=1.5)
    desktop.type("120")
    desktop.click("chromium", "Submit", "button", rest=1.5)
    author.wait_for("5 steps so far, the last with its picture")
    author.click("Finish")
    author.review()
    desktop.end(cover)
    desktop.key("Home", "Delete", "Down", "Down")
    author.click("Note")
    desktop.type("The total of your receipts")
    author.click("Click “Submit”")
    black_out_the_top(desktop, author)
    author.approve()

    author.choose("a")
    desktop.activate("^Foretask$")
    desktop.key("ctrl+2")
    author.click("Share tasks", "button")
    desktop.activate("^Share tasks")
    desktop.type("Expenses")
    desktop.key("Return")
    author.click("Save guide", "button")
    answer_file_dialog(desktop, "^Save the guide", team / "expenses.foretask")
    author.wait_for("The guide is saved")
    assert author.home.log.read_text() == ""
    desktop.end(author.process)

    guide = read_guide(team / "expenses.foretask")
    steps = guide.procedures[TASK].as_steps(read=guide.pngs.get)
    images = [Image.open(io.BytesIO(step.picture().png)).convert("RGB") for step in steps if step.picture]
    assert [pixels_like(image, (255, 0, 0)) for image in images] == [0] * len(images)
    assert pixels_like(images[0], (0, 255, 0)) > 500
    first, *others = (pixels_like(image, (0, 0, 255)) for image in images)
    assert (first > 10_000, set(others)) == (True, {0})

    desktop.activate("^Intranet")
    desktop.key("F5")
    desktop.env["FORETASK_HOME"] = str(tmp_path / "colleague")
    colleague = Foretask(desktop, apps=("Chromium",))
    colleague.choose("a")
    desktop.activate("^Foretask$")
    desktop.key("ctrl+2")
    colleague.click("Choose a folder", "button")
    answer_file_dialog(desktop, "^Choose the team", team)
    colleague.wait_for("“Expenses” needs intranet.test to be recorded.")
    assert colleague.home.guide_files == []
    colleague.click("Add Expenses", "button")
    colleague.click("Add guide", "button")
    desktop.find(APP, f"Start: {TASK}", "button")

    desktop.activate("^Intranet")
    desktop.key("ctrl+alt+h")
    desktop.activate("^How do I")
    desktop.type("expences travle")
    desktop.key("Return")
    for control in (("New claim", "button"), ("Travel", "check box"), ("Amount", "entry")):
        colleague.wait_for_ring("chromium", *control)
        colleague.click_in_ring()
    colleague.wait_for("The total of your receipts")
    desktop.type("75")
    colleague.wait_for_ring("chromium", "Submit", "button")
    colleague.click_in_ring()
    desktop.find("chromium", "Claimed 75 for travel: true")
    colleague.wait_for("Done")
    assert colleague.home.log.read_text() == ""
