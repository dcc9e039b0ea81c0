"""Two people make the same clicks in a web page, and the goal trees lead each to their own goal."""

import pytest

from assistant.engine.guides.drafts import draft_guide, export_guide
from assistant.engine.guides.installed import install_guide, read_guide
from assistant.home import Home
from db.queries.people import set_profile
from db.store import Store
from tests.assistant.ui.views.samples import record
from tests.desktop.foretask import Foretask
from tests.desktop.test_guides import page
from trainer.runtime.episodes import Episode

WAYS = ("Account", "Billing", "Statements"), ("Account", "Archive", "Last year")
ENDINGS = {"Download my statement": "Download", "Dispute a charge": "Dispute"}
GOAL_OF_BILLING = {"novice": "Download my statement", "expert": "Dispute a charge"}


def simulated_study():
    """Everybody does both tasks. The way through Billing means one of them for novices and the other for experts."""
    return [
        Episode(
            f"{experience} {person}",
            goal,
            [f"intranet.test: link {link}" for link in (*WAYS[goal != by_billing], ending)],
            {"experience": experience},
        )
        for experience, by_billing in GOAL_OF_BILLING.items()
        for person in range(12)
        for goal, ending in ENDINGS.items()
    ]


@pytest.mark.parametrize("source", ["model", "guide"])
def test_the_same_clicks_lead_each_profile_to_its_own_goal(desktop, tmp_path, source):
    study, shared = tmp_path / "study.db", tmp_path / "study.foretask"
    with Store.open(study) as store:
        record(store, simulated_study())
        if source == "guide":
            export_guide(store, draft_guide(store, list(ENDINGS)), "Statements", (), shared)
    if source == "model":
        assert desktop.foretask("train", "--db", study, "--out", shared).wait() == 0
    pages = {
        "index.html": page("Home", ("News", "index"), ("Account", "account")),
        "account.html": page("Your account", ("Archive", "index"), ("Billing", "billing")),
        "billing.html": page("Your bills", ("Cards", "index"), ("Limits", "index"), ("Statements", "statements")),
        "statements.html": page("Your statements", ("Download", "index"), ("Dispute", "index")),
    }
    desktop.start_chromium(desktop.serve(pages, host="intranet.test"))

    for experience, goal in GOAL_OF_BILLING.items():
        home = Home(tmp_path / experience).create()
        with Store.open(home.store) as store:
            set_profile(store, "colleague", {"experience": experience})
            if source == "guide":
                install_guide(home, store, read_guide(shared))
            else:
                home.model.write_bytes(shared.read_bytes())
        desktop.env["FORETASK_HOME"] = str(home.folder)
        foretask = Foretask(desktop, person="colleague", apps=("Chromium",), sites=("intranet.test",))
        foretask.wait_until_recording()
        desktop.activate("^Intranet")
        for link in WAYS[0]:
            desktop.click("chromium", link, "link", rest=1)
        foretask.wait_for_ring("chromium", ENDINGS[goal], "link")
        assert [name for name in ENDINGS if foretask.says(name)] == [goal]
        foretask.click_in_ring()
        desktop.find("chromium", "News", "link")
        foretask.wait_until_quiet()
        desktop.end(foretask.process)
