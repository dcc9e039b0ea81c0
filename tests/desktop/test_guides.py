"""A guide goes from one home to another, by the windows, and leads through links in a web page."""

from assistant.home import Home
from db.store import Store
from tests.assistant.ui.views.samples import record
from tests.desktop.foretask import APP, Foretask
from trainer.runtime.episodes import Episode

STEPS = ("Account", "Billing", "Statements", "Download this year")


def page(title, *links):
    items = "".join(f'<p><a href="{target}.html">{text}</a></p>' for text, target in links)
    return f"<title>Intranet</title><h1>{title}</h1>{items}"


def test_a_guide_from_another_home_leads_through_a_web_page(desktop, tmp_path):
    pages = {
        "index.html": page("Home", ("News", "index"), ("Account", "account")),
        "account.html": page("Your account", ("Billing", "billing"), ("Security", "index")),
        "billing.html": page("Your bills", ("Cards", "index"), ("Limits", "index"), ("Statements", "statements")),
        "statements.html": page("Your statements", ("Download this year", "index")),
    }
    desktop.start_chromium(desktop.serve(pages, host="intranet.test"))
    guide = tmp_path / "statements.foretask"

    with Store.open(Home.default().store) as store:
        simulated = Episode("author", "Get my statements", [f"intranet.test: link {link}" for link in STEPS])
        record(store, [simulated] * 3)
    author = Foretask(desktop, apps=("Chromium",), sites=("intranet.test",))
    author.choose("a")
    desktop.activate("^Foretask$")
    desktop.key("ctrl+2")
    author.click("Share tasks", "button")
    desktop.activate("^Share tasks")
    desktop.type("Statements")
    desktop.key("Return")
    desktop.find(APP, "intranet.test: Link “Billing”")
    author.click("Save guide", "button")
    desktop.activate("^Save the guide")
    desktop.key("ctrl+a")
    desktop.type(str(guide))
    desktop.key("Return")
    author.wait_for("The guide is saved")
    desktop.end(author.process)

    desktop.env["FORETASK_HOME"] = str(tmp_path / "colleague")
    colleague = Foretask(desktop, "--guide", guide)
    desktop.find(APP, "Chromium", "check box")
    colleague.click("Agree and add guide", "button")
    colleague.wait_for("Get my statements")
    colleague.wait_for("Recording")
    desktop.activate("^Intranet")
    for link in STEPS[:2]:
        desktop.click("chromium", link, "link", rest=1)
    for link in STEPS[2:]:
        colleague.wait_for_ring("chromium", link, "link")
        colleague.click_in_ring()
    desktop.find("chromium", "News", "link")
    colleague.wait_until_quiet()

    assert key_of(author.home) != key_of(colleague.home)
    assert (colleague.examples(), colleague.home.log.read_text()) == ({}, "")


def key_of(home):
    with Store.open(home.store) as store:
        return store.key
