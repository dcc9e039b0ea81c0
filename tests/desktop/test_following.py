"""Real applications in which a task is taught once, and followed from another state and with mistakes."""

from tests.desktop.foretask import APP, UNHURRIED, Foretask
from tests.desktop.x11 import centre

QUESTION = """<fieldset><legend>{0}</legend>
    <label><input type=radio name="{0}"> Yes</label> <label><input type=radio name="{0}"> No</label></fieldset>"""
PAGE = f"""<!doctype html><title>Office</title><button id=waiting></button>
    {QUESTION.format("Erase the drafts?")}{QUESTION.format("Mail a digest?")}
    <p><label><input type=checkbox id=copy> Keep a copy</label></p>
    <div style="height:120px;width:400px;overflow:auto"><div id=gap></div><button>Hand over</button></div>
    <button onclick="document.title='Saved '+[...document.querySelectorAll('input')].map(box=>+box.checked).join('')"
    >Confirm</button>
    <script>
    const isLater = location.search == '?later'
    waiting.textContent = `Waiting (${{isLater ? 8 : 3}})`
    copy.checked = isLater
    gap.style.height = isLater ? '300px' : '10px'
    </script>"""


def test_the_walk_through_follows_the_page_as_it_is_now(desktop):
    site = desktop.serve({"index.html": PAGE}, host="office.test")
    desktop.start_chromium(site)
    foretask = Foretask(desktop, apps=("Chromium",), sites=("office.test",))

    def answer(number):
        return [place for role, _, place in desktop.tree.dump("chromium") if role == "radio button"][number]

    def show():
        desktop.activate("^Office")
        desktop.click("chromium", "Waiting (3)", "button", **UNHURRIED)
        desktop.click_at(*centre(answer(2)), **UNHURRIED)
        for step in (("Keep a copy", "check box"), ("Hand over", "button"), ("Confirm", "button")):
            desktop.click("chromium", *step, **UNHURRIED)
        desktop.window("^Saved 00101")

    foretask.teach("Hand over", show, steps=5)
    desktop.key("ctrl+l")
    desktop.type(f"{site}?later\n")
    desktop.find("chromium", "Waiting (8)")
    foretask.choose("w", "Return")
    foretask.wait_for("Click “Waiting”")
    desktop.activate("^Office")
    foretask.wait_for_ring("chromium", "Waiting (8)", "button")
    foretask.click_in_ring()

    foretask.wait_for("Select “Yes” under “Mail a digest?”")
    desktop.click_at(*centre(answer(3)), **UNHURRIED)
    foretask.wait_for("“No” is not the right choice.")
    desktop.wait_until(lambda: (ring := foretask.ring) and ring.holds(*centre(answer(2))), "the ring on that Yes")
    foretask.click_in_ring()

    foretask.wait_for("Scroll down to “Hand over”")
    assert not foretask.ring
    confirm = desktop.find("chromium", "Confirm", "button")
    desktop.move(confirm.x + 200, confirm.y - 60)
    desktop.scroll("down", 5)
    for name in ("Hand over", "Confirm"):
        foretask.wait_for_ring("chromium", name, "button")
        foretask.click_in_ring()
    desktop.window("^Saved 00101")
    foretask.wait_for("Done")


def test_teaching_offers_to_record_the_application_and_a_closed_dialog_is_opened_again(desktop):
    desktop.start_mousepad()
    foretask = Foretask(desktop, apps=("Writer",))
    foretask.start_teaching("Match the case")
    desktop.activate("Mousepad")
    desktop.click("mousepad", "Help", **UNHURRIED)
    desktop.key("Escape")
    foretask.click("Record it")
    desktop.wait_until(lambda: not desktop.shows(APP, "Record it"), "the warning to go")

    menu, item, box = ("Search", "menu"), ("Find and Replace", "menu item"), ("Match case", "check box")
    for step in (menu, item, box, ("Close", "button")):
        desktop.click("mousepad", *step, **UNHURRIED)
    foretask.wait_for("4 steps so far")
    foretask.click("Finish")
    foretask.wait_until_trained()

    foretask.choose("w", "Return")
    foretask.wait_for("Open the “Search” menu")
    desktop.activate("Mousepad")
    desktop.key("ctrl+r")
    foretask.wait_for_ring("mousepad", "Close", "button")
    desktop.click("mousepad", *box, **UNHURRIED)
    foretask.wait_for("“Match case” should be on.")
    desktop.key("Escape")
    for step in (menu, item, box):
        foretask.wait_for_ring("mousepad", *step)
        foretask.click_in_ring()
    foretask.wait_for("Click “Close”")
