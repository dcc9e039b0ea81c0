import queue
import sys

import pytest

from assistant.capture.actions import Action, Role
from assistant.capture.events import Gap, GapReason, Health, Location, Policy
from assistant.capture.process.supervisor import CaptureProcess

_CHILD = """
import os, sys, time
from assistant.capture.process import wire
from assistant.capture.events import Health
for request in wire.receive(sys.stdin.buffer):
    if isinstance(request, wire.Locate):
        {on_locate}
    wire.send(sys.stdout.buffer, request if isinstance(request, wire.Ping) else Health(bool(request.apps)))
"""


@pytest.mark.parametrize("fault", ["os._exit(9)", "time.sleep(600)"], ids=["dies", "hangs"])
def test_a_failed_child_answers_nothing_is_restarted_and_leaves_a_gap(fault):
    reports, answers = queue.SimpleQueue(), queue.SimpleQueue()
    script = _CHILD.format(on_locate=fault)
    capture = CaptureProcess([sys.executable, "-c", script], ping_seconds=0.2)
    capture.start(Policy(("Mail",)), reports.put)
    try:
        while reports.get(timeout=60) != Health(listening=True):
            pass
        capture.locate(Action("Mail", Role.BUTTON, "Send"), None, answers.put)
        assert answers.get(timeout=60) == Location()
        stopped, gap, resumed = (reports.get(timeout=60) for _ in range(3))
    finally:
        capture.stop()
    assert not stopped.listening and stopped.problem
    assert isinstance(gap, Gap) and gap.reason is GapReason.LISTENER and gap.start < gap.end
    assert resumed == Health(listening=True)
    assert capture.process_id is None


def test_questions_after_stopping_are_answered_at_once():
    capture, answers = CaptureProcess(), []
    capture.stop()
    capture.running_apps(answers.append)
    assert answers == [[]]
