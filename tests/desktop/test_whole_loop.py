import pytest

from tests.desktop.foretask import APP, UNHURRIED, Foretask

SENTENCE, PASSWORD = "zebras juggle quinces", "hunter2swordfish"


def test_consent_teach_train_and_be_guided_in_writer(desktop):
    desktop.start_writer()
    foretask = Foretask(desktop)
    for name in ("Set up Foretask", "I agree", "Writer", "Continue", "Start recording"):
        foretask.click(name)
    foretask.wait_for("Waiting for a click…")
    desktop.activate("LibreOffice Writer")
    desktop.click("Writer", "Bold", "button")
    desktop.activate("Welcome to Foretask")
    foretask.wait_for("It works")
    foretask.click("Finish")
    desktop.activate("^Foretask$")
    desktop.key("ctrl+w")

    steps = [("Table", "menu"), ("Insert Table", "menu item"), ("Heading", "check box"), ("Insert", "button")]

    def insert_table():
        for step in steps:
            desktop.click("Writer", *step, **UNHURRIED)
        desktop.wait_until(lambda: not desktop.shows("Writer", "Heading", "check box"))

    foretask.teach("Insert a table", *[insert_table] * 3, steps=4)
    assert foretask.examples() == {"Insert a table": 3}

    desktop.activate("LibreOffice Writer")
    desktop.type(SENTENCE)
    for name in ("Italic", "Bold"):
        desktop.click("Writer", name, "button")
    desktop.click("Writer", *steps[0], **UNHURRIED)
    desktop.find("Writer", *steps[1])
    assert not (foretask.card or foretask.ring), "opening the menu alone is below the threshold"
    desktop.click("Writer", *steps[1], **UNHURRIED)
    for step in steps[2:]:
        foretask.wait_for_ring("Writer", *step)
        assert foretask.says("Insert a table")
        foretask.click_in_ring()
    foretask.wait_until_quiet()

    foretask.choose("w", "Return")
    for step in steps[:2]:
        foretask.wait_for_ring("Writer", *step)
        foretask.click_in_ring()
    foretask.wait_for_ring("Writer", *steps[2])
    assert_nothing_typed_is_kept(foretask)


def test_a_task_across_calc_and_chromium_works_on_a_new_record(desktop):
    rows = "".join(f'<li><a href="pay.html?{n}">Invoice {n}</a></li>' for n in range(1041, 1046))
    site = desktop.serve(
        {
            "index.html": f'<title>Books</title><ul aria-label="Invoices">{rows}</ul><input type=password title=PIN>',
            "pay.html": """<title>Payment</title><p><label><input type=checkbox> Approved</label></p>
                <button onclick="location='index.html'">Pay</button>""",
        },
        host="books.test",
    )
    desktop.start_calc()
    desktop.start_chromium(site)
    foretask = Foretask(desktop, apps=("Calc", "Chromium"), sites=("books.test",))

    def begin():
        desktop.activate("LibreOffice Calc")
        desktop.click("Calc", "Add Decimal Place", "button", **UNHURRIED)
        desktop.click("Calc", "Copy", "button", **UNHURRIED)

    def pay(invoice):
        begin()
        desktop.activate("^Books")
        desktop.click("chromium", f"Invoice {invoice}", "link", **UNHURRIED)
        desktop.window("^Payment")
        desktop.click("chromium", "Approved", "check box", **UNHURRIED)
        desktop.click("chromium", "Pay", "button", **UNHURRIED)
        desktop.window("^Books")

    foretask.teach("Pay an invoice", *[lambda n=n: pay(n) for n in (1041, 1042, 1043)], steps=5)
    begin()
    foretask.wait_for("Pay an invoice")
    desktop.activate("^Books")
    foretask.wait_for("Follow the link that you need in “Invoices”")
    desktop.click("chromium", "Invoice 1045", "link", **UNHURRIED)
    for step in (("Approved", "check box"), ("Pay", "button")):
        foretask.wait_for_ring("chromium", *step)
        foretask.click_in_ring()
    foretask.wait_until_quiet()
    desktop.click("chromium", "PIN", "password")
    desktop.type(PASSWORD)
    assert_nothing_typed_is_kept(foretask)


@pytest.mark.parametrize("desktop", [{"tray": False}], indirect=True)
def test_without_a_tray_there_is_a_window_and_a_second_launch_raises_it(desktop):
    first = Foretask(desktop, apps=("Mousepad",))
    desktop.xdotool("windowminimize", "--sync", desktop.window("^Foretask$"))
    assert desktop.foretask().wait(60) == 0
    desktop.activate("^Foretask$")
    desktop.find(APP, "Views")
    desktop.key("ctrl+w")
    assert first.process.wait(60) == 0


def assert_nothing_typed_is_kept(foretask):
    def files():
        return b"".join(path.read_bytes() for path in foretask.home.folder.rglob("*") if path.is_file())

    while_running = files()
    foretask.process.terminate()
    assert foretask.process.wait(60) == 0
    kept = while_running + files() + foretask.process.log().encode()
    assert not [word for word in (*SENTENCE.split(), PASSWORD) if word.encode() in kept.lower()]
    assert foretask.home.log.read_text() == ""
