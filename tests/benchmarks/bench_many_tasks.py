"""Memory and the time of an update with 1,000 simulated ten-step tasks: in one model, and as 50 guides in the tray."""

import subprocess
import sys
import tempfile
import time
from collections import deque
from pathlib import Path

from assistant.engine.guides.installed import Edition, GuideNotes
from assistant.home import Home
from tests.benchmarks.bench_resident import memory_of
from tests.benchmarks.bench_trees import processor_time
from tests.benchmarks.figure import Figure
from tests.desktop.foretask import Foretask
from tests.desktop.x11 import Desktop
from tests.trainer.streams.simulated import teach
from trainer.runtime.predictor import Predictor

TASKS, GUIDES = 1000, 50
FOLLOW = """
import sys, trainer
model = trainer.load(sys.argv[1])
for prediction in trainer.stream(model, model.vocabulary): pass
print(next(line.split()[1] for line in open("/proc/self/status") if line.startswith("VmHWM")))
"""


def task(number):
    own = [f"Writer: button Dialog {number} > Step {step}" for step in range(8)]
    return [f"Writer: menu Menu {number % 7}", *own, "Writer: button OK"]


def run(data):
    tasks = {f"Task {number}": task(number) for number in range(TASKS)}
    seconds, model = processor_time(teach, tasks)
    yield Figure(f"training {TASKS:,} tasks shown three times", seconds, "s")
    seconds, predictor = processor_time(Predictor, model, {})
    yield Figure("opening their predictor", seconds, "s")
    stream = [action for number in range(0, TASKS, 3) for action in task(number)]
    seconds, _ = processor_time(deque, map(predictor.update, stream), 0)
    yield Figure("one update", 1e6 * seconds / len(stream), "µs", "under 500")
    with tempfile.TemporaryDirectory() as folder:
        model.save(path := Path(folder, "model"))
        peak = int(subprocess.check_output([sys.executable, "-c", FOLLOW, path]))
        yield Figure("peak memory of a process that runs trainer.stream", peak / 1024, "MiB", "under 150")
        home = Home(Path(folder, "home"))
        for number in range(GUIDES):
            edition = Edition(id=f"{number:024}", title=f"Guide {number}", exported_at=time.time(), apps=())
            guide = teach(dict(list(tasks.items())[number::GUIDES])).with_notes(GuideNotes(guide=edition).model_dump())
            guide.save(home.guides / f"{edition.id}.foretask")
        with Desktop(compositor=False) as desktop:
            desktop.env["FORETASK_HOME"] = str(home.folder)
            foretask = Foretask(desktop, apps=("Writer",))
            time.sleep(20)
            memory = memory_of(foretask.process.pid)
            foretask.choose("a")
            foretask.wait_for("Task 0")  # The guides were indeed opened.
            yield Figure(f"memory of tray and capture (PSS) with {GUIDES} guides", memory, "MiB", "under 200")
