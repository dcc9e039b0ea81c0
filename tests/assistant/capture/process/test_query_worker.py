from types import SimpleNamespace

from assistant.capture.backend import Unanswered
from assistant.capture.process.query_worker import running_apps


def test_a_slow_accessibility_registry_gives_no_applications_instead_of_ending_capture():
    def running():
        raise Unanswered

    assert running_apps(SimpleNamespace(running=running)) == []
