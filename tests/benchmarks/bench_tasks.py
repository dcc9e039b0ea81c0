"""Real tasks in real applications, finished by the hints alone; and silence in other work."""

from tests.benchmarks.figure import Figure
from tests.desktop.suite.figures import FOLDER, in_words, summary
from tests.desktop.suite.tasks import all_tasks
from tests.desktop.suite.trial import count_false_hints, run_task

UNRELATED_ACTIONS = 300


def run(data):
    tasks, results = all_tasks().values(), []
    for task in tasks:
        results.append(run_task(task, FOLDER / task.name))
        print(f"  {in_words(results[-1])}", flush=True)
    yield from summary(results)
    for kind in dict.fromkeys(task.application for task in tasks):
        guides = [guide for task in kind.tasks for guide in (FOLDER / task.name).glob("guide.foretask")]
        count = count_false_hints(kind, guides, FOLDER / kind.__name__.lower(), UNRELATED_ACTIONS)
        yield Figure(f"{kind.__name__}: false hints in {UNRELATED_ACTIONS} unrelated actions", count, "", "at most 1")
