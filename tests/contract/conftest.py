import contextlib
import os
import sys

import pytest

from tests.contract.fake_macos import FakeMac
from tests.contract.fake_windows import FakeWindows
from tests.contract.real import OwnDesktop, WineDesktop, X11Desktop


@pytest.fixture
def cleanup(monkeypatch, private_home):
    """Unwound while the fakes are still in place."""
    with contextlib.ExitStack() as stack:
        yield stack


@pytest.fixture
def faked_windows(cleanup, monkeypatch):
    return FakeWindows(cleanup, monkeypatch)


@pytest.fixture
def faked_macos(cleanup, monkeypatch, tmp_path):
    return FakeMac(cleanup, monkeypatch, tmp_path)


@pytest.fixture
def real(cleanup):
    if sys.platform == "linux":
        return X11Desktop(cleanup)
    if not os.environ.get("FORETASK_TEST_DESKTOP"):
        pytest.skip("This takes over the pointer and the keyboard: set FORETASK_TEST_DESKTOP=1 to allow it.")
    return (WineDesktop if os.environ["FORETASK_TEST_DESKTOP"] == "wine" else OwnDesktop)(cleanup)


@pytest.fixture(params=["faked_windows", "faked_macos"])
def faked(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(params=["real", "faked_windows", "faked_macos"])
def any_desktop(request):
    return request.getfixturevalue(request.param)
