"""Uses an installed Foretask from outside the checkout, on simulated data: python packaging/smoke.py COMMAND

The Python that runs this needs Foretask too. On Linux it also opens the windows, on private desktops, which needs the
packages in system-packages/test.txt.
"""

import argparse
import csv
import json
import os
import pickle
import shutil
import subprocess
import sys
import tempfile
from contextlib import chdir
from functools import partial
from importlib import metadata
from pathlib import Path

sys.path.append(str(Path(__file__).absolute().parents[1]))

import openpyxl
from rapidfuzz import process

from assistant.engine.demo import ATTRIBUTE, TASKS, simulated_episodes
from assistant.engine.guides.drafts import _fit_guide
from db.store import Store
from db.versions import FORMAT_VERSION
from tests.assistant.engine.behaviour.scripted_browsing import record_manners
from tests.assistant.study.simulated import run_simulated, write_guided_example
from trainer.runtime.episodes import Episode


class Installed:
    def __init__(self, command):
        self.command = command

    def __call__(self, line):
        """What `foretask LINE` prints."""
        done = subprocess.run(
            [self.command, *line.split()], stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8"
        )
        said = f"foretask {line} ended with {done.returncode}\n{done.stderr}"
        assert done.returncode == 0 and "Traceback" not in done.stderr, said
        return done.stdout


def read(name):
    return Path(name).read_text(encoding="utf-8")


def check_models(foretask):
    episodes = [each for each in simulated_episodes() if each.goal]
    with Path("events.csv").open("w", newline="", encoding="utf-8") as file:
        rows = [(each.user, n, each.goal, action) for n, each in enumerate(episodes) for action in each.actions]
        csv.writer(file).writerows([("user", "episode", "goal", "action"), *rows])
    users = openpyxl.Workbook()
    for row in [("user", ATTRIBUTE), *{each.user: each.profile[ATTRIBUTE] for each in episodes}.items()]:
        users.active.append(row)
    users.save("users.xlsx")

    foretask("import events.csv --users users.xlsx --db s.db")
    foretask("train --db s.db --out crf.foretask --method single-crf --iterations 5")
    foretask("train --db s.db --out m.foretask --jobs 2")
    shown = foretask("show m.foretask")
    assert all(goal in shown for goal in TASKS)
    answers = list(csv.DictReader(foretask("predict m.foretask events.csv --users users.xlsx").splitlines()))
    assert len(answers) == len(rows) and answers[-1]["goal"] == episodes[-1].goal
    foretask("evaluate --db s.db --methods single-hmm,baselines --splits 2 --jobs 2 --out report.html")
    assert "<svg" in read("report.html")
    json.loads(foretask("discover --db s.db --json"))
    foretask("guide export --db s.db --title Mail --out g.foretask --yes")
    for name, start in (("g.html", b"<!doctype"), ("g.md", b"#"), ("g.pdf", b"%pdf")):
        foretask(f"guide document g.foretask --out {name}")
        assert Path(name).read_bytes().lower().startswith(start)


def check_behaviour(foretask):
    with Store.open("b.db") as store:
        for seed, person in enumerate("abc"):
            record_manners(store, person, seed)
    foretask("behaviour frames --db b.db --out frames.csv")
    for method in ("auto", "ms-hmm", "mlp"):
        foretask(f"behaviour train frames.csv --method {method} --out b.foretask")
        assert len(foretask("behaviour track b.foretask frames.csv").splitlines()) == read("frames.csv").count("\n")


def check_studies(foretask):
    foretask("study new fresh")
    assert "Practice Mail" in foretask("study check fresh")
    run_simulated(write_guided_example(Path("simulated")), participants=6)
    foretask("study report simulated")
    assert "<svg" in read("simulated/report.html")
    foretask("study export simulated --everyone")
    assert Path("simulated/export/load.R").exists()
    foretask("study new desks --example field")
    foretask("study invite desks --count 2")
    assert len(list(Path("desks/invitations").iterdir())) == 2


def check_migrations(foretask):
    assert int(foretask("--check-migrations")) == FORMAT_VERSION


def check_version(foretask):
    assert foretask("--version").split() == ["foretask", metadata.version("foretask")]


def in_a_job(foretask, work):
    """What a child process answers."""
    request = pickle.dumps(work)
    answer = subprocess.run([foretask.command, "--child", "job"], input=request, stdout=subprocess.PIPE, check=True)
    return pickle.loads(answer.stdout)


def check_pipes(foretask):
    """A child hears and answers its parent, also when it is Windows' program without a console."""
    windowed = Path(foretask.command).with_name("foretaskw.exe")
    child = Installed(windowed) if windowed.exists() else foretask
    episodes = [Episode("0", "Gâteau", ["Mix", "Bake"], {})] * 3
    assert in_a_job(child, partial(_fit_guide, episodes, {}, {}, Path("guide.foretask"))) == ("result", None)
    assert "Gâteau" in child("show guide.foretask")


def check_search(foretask):
    """RapidFuzz picks its compiled parts as it is imported, and only a window uses it."""
    assert in_a_job(foretask, partial(process.extractOne, "exprot", ["import", "export"]))[1][0] == "export"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("command", help="the installed foretask")
    parser.add_argument("--frozen", action="store_true", help="it comes from an installer, not from pip")
    parser.add_argument("--only", default="", metavar="WORD", help="run the checks with this word in their name")
    options = parser.parse_args()
    command = shutil.which(options.command) or parser.error(f"{options.command} is not a program")
    foretask = Installed(Path(command).absolute())

    checks = [check_version, check_pipes, check_search, check_models, check_behaviour, check_studies]
    if options.frozen:
        checks.append(check_migrations)
    if sys.platform == "linux":
        import smoke_desktop

        checks += smoke_desktop.CHECKS
    for check in (each for each in checks if options.only in each.__name__):
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            os.environ["FORETASK_HOME"] = str(Path(folder, "home"))
            check(foretask)
        print(check.__name__, "passed", flush=True)


if __name__ == "__main__":
    main()
