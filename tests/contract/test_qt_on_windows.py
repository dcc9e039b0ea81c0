"""What Qt's own UI Automation provider tells of its other controls, on Windows or under Wine."""

import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "win32", reason="`make wine` runs this on Linux.")


@pytest.fixture
def heard(real):
    real.use([sys.executable, "-m", "tests.contract.parcels"], "Parcels: menu File")
    return real.listen("Parcels")


def take(real, heard, *steps):
    for step in steps:
        real.click(f"Parcels: {step}")
        heard.wait_for(f"Parcels: {step}")


def test_a_real_submenu_leads_to_a_dialog_whose_password_leaves_nothing(real, heard):
    take(real, heard, "menu File", "menu item File > New", "menu item File > New > Parcel abroad")
    take(real, heard, "field Send a parcel > Key")
    real.type("zebra")
    take(real, heard, "field Send a parcel > Town")
    real.type("zebra")
    take(real, heard, "choice Send a parcel > Size", "set choice Send a parcel > Size = Large")
    take(real, heard, "button Send a parcel > Send")
    assert [name for name in heard.names() if "typing" in name] == ["Parcels: typing in Send a parcel > Town"]


def test_a_real_tab_leads_to_a_table(real, heard):
    take(real, heard, "tab tabs > History", "row Sent > Client", "row Sent > Ada")
    assert all(event.action.is_content for event in heard.events())
