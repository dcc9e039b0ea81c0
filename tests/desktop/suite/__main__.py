"""Teach tasks and follow them by the hints alone: python -m tests.desktop.suite [TASK...]"""

import argparse
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from tests.desktop.suite.figures import FOLDER, in_words, summary
from tests.desktop.suite.tasks import all_tasks
from tests.desktop.suite.trial import count_false_hints, rehearse, run_task
from tests.desktop.wayland_compositors import GnomeDesktop, KwinDesktop
from tests.desktop.x11 import Desktop

DISPLAYS = {"x11": Desktop, "gnome": GnomeDesktop, "kwin": KwinDesktop}


def run(arguments, name):
    task, folder = all_tasks()[name], arguments.out.absolute() / name
    if arguments.rehearse:
        return rehearse(task, folder, DISPLAYS[arguments.on])
    manner = ("examples", "edits", "walk_through", "reuse_guide", "pictures")
    return run_task(
        task, folder, **{option: getattr(arguments, option) for option in manner}, display=DISPLAYS[arguments.on]
    )


def work_on_other_things(arguments, kind):
    out = arguments.out.absolute()
    guides = [guide for task in kind.tasks for guide in (out / task.name).glob("guide.foretask")]
    count = count_false_hints(kind, guides, out / kind.__name__.lower(), arguments.other_work)
    return f"{kind.__name__}: {count} false hints in {arguments.other_work} actions, with {len(guides)} guides"


parser = argparse.ArgumentParser(description=__doc__)
option = parser.add_argument
option("tasks", nargs="*", help="names, or their beginnings, such as thunar; default: all")
option("--list", action="store_true", help="name the tasks")
option("--rehearse", action="store_true", help="check the tasks themselves, without Foretask")
option("--examples", type=int, default=3, metavar="N", help="how often each task is taught")
option("--edits", type=int, default=0, metavar="N", help="how many edits the author may make in the review")
option("--walk-through", action="store_true", help="ask for the task by name, instead of beginning it unaided")
option("--reuse-guide", action="store_true", help="follow the guide that the last run left, if there is one")
option("--other-work", type=int, metavar="N", help="count false hints in N actions, with the last run's guides")
option("--pictures", action="store_true", help="take a picture at every hint")
option("--on", choices=DISPLAYS, default="x11", help="the desktop on which the guide is followed")
option("--jobs", type=int, default=1, metavar="N", help="run N at once, which spoils the timings")
option("--out", type=Path, default=FOLDER, help="where guides, traces and pictures go")

if __name__ == "__main__":
    arguments = parser.parse_args()
    tasks = {name: task for name, task in all_tasks().items() if name.startswith(tuple(arguments.tasks or [""]))}
    if arguments.list or not tasks:
        print(*(f"{name:<40}{task.title}" for name, task in (tasks or all_tasks()).items()), sep="\n")
        sys.exit(not tasks)
    with ProcessPoolExecutor(arguments.jobs) as pool:
        if arguments.other_work:
            kinds = dict.fromkeys(task.application for task in tasks.values())
            for line in pool.map(partial(work_on_other_things, arguments), kinds):
                print(line, flush=True)
            sys.exit()
        results = []
        for result in pool.map(partial(run, arguments), tasks):
            results.append(result)
            print(in_words(result), flush=True)
    for figure in [] if arguments.rehearse else summary(results):
        print(f"{figure.name}: {figure.value:.4g} {figure.unit}")
    print(f"Traces are in {arguments.out}")
    sys.exit(any(result.problem or result.wrong_rings for result in results))
