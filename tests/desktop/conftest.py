import sys

import pytest

collect_ignore_glob = [] if sys.platform == "linux" else ["*"]


@pytest.fixture
def desktop(request, private_home):
    """A private X11 desktop. Options: @pytest.mark.parametrize("desktop", [{"scale": 2}], indirect=True)."""
    from tests.desktop.x11 import Desktop

    with Desktop(**getattr(request, "param", {})) as started:
        yield started


@pytest.fixture(params=["GNOME", "KDE"])
def compositor(request, private_home):
    """GNOME Shell, then KWin, each with Foretask's helper."""
    from tests.desktop.wayland_compositors import GnomeDesktop, KwinDesktop

    with {"GNOME": GnomeDesktop, "KDE": KwinDesktop}[request.param]() as started:
        yield started


@pytest.fixture
def wayland_desktop(private_home):
    from tests.desktop.wayland import WaylandDesktop

    with WaylandDesktop() as started:
        yield started
