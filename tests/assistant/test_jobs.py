import logging
import os
import queue
import subprocess
import sys
import time
from functools import partial

import pytest

from assistant.errors import FAULT, UserError
from assistant.jobs import Job, report_progress, start_thread
from assistant.study.folder import Study
from db.queries.people import ensure_person, list_people
from db.store import Store


def test_a_store_travels_to_a_job_and_the_result_comes_back(tmp_path):
    with Store.open(tmp_path / "store.db") as store:
        ensure_person(store, "Zoë")
        assert Job(partial(list_people, store)).run() == ["Zoë"]


def test_progress_is_heard_and_printing_does_not_garble_the_answer():
    heard = []
    Job(partial(report_progress, 0.5, "Half"), lambda *progress: heard.append(progress)).run()
    assert heard == [(0.5, "Half")]
    assert Job(partial(print, "noise", flush=True)).run() is None


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has priority classes")
def test_a_job_runs_at_low_priority():
    assert Job(partial(os.nice, 0)).run() == min(os.nice(0) + 10, 19)


def test_a_mistake_keeps_its_message_and_a_fault_is_logged_without_its_text(tmp_path, caplog):
    with pytest.raises(UserError, match="There is no protocol at"):
        Job(partial(Study.open, tmp_path)).run()
    with caplog.at_level(logging.WARNING), pytest.raises(UserError, match=FAULT):
        Job(partial(int, "secret")).run()
    assert "ValueError" in caplog.text and "secret" not in caplog.text


@pytest.mark.parametrize("has_begun", [False, True])
def test_a_cancelled_job_ends_as_a_failure(has_begun):
    job, outcomes = Job(partial(time.sleep, 600)), queue.SimpleQueue()
    if not has_begun:
        job.cancel()
    start_thread(job.run, lambda deliver: deliver(), outcomes.put, outcomes.put)
    while has_begun and job._process is None:
        time.sleep(0.01)
    job.cancel()
    assert "stopped" in outcomes.get(timeout=60)


def test_a_fault_on_any_thread_is_logged_and_shown_once(tmp_path):
    program = """
import pathlib, sys, threading
from assistant.logs import log_to
log_to(pathlib.Path(sys.argv[1]), lambda: print("shown"))
for _ in range(3):
    thread = threading.Thread(target=int, args=["secret"])
    thread.start()
    thread.join()
{}["other"]
"""
    done = subprocess.run([sys.executable, "-c", program, tmp_path / "log"], capture_output=True, text=True)
    log = (tmp_path / "log").read_text()
    assert done.stdout.split() == ["shown", "shown"]
    assert (log.count("ValueError"), log.count("KeyError"), log.count("secret")) == (1, 1, 0)
