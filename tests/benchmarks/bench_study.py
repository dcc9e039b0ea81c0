"""The study commands as a researcher runs them; and, in simulation, how right the findings and intervals are."""

import random
import subprocess
import tempfile
import time
from collections import defaultdict
from itertools import product
from pathlib import Path

import numpy as np
from scipy import stats
from scipy.special import expit

from assistant.processes import own_command
from assistant.study.analysis import measures
from assistant.study.analysis.findings import findings
from assistant.study.analysis.visits import visits
from assistant.study.design.allocation import slot
from assistant.study.folder import Study
from assistant.study.session.enrolment import enrol
from db.queries.people import set_profile
from db.queries.studies import Answer, Ending, Trial, read_study, save
from db.writer import NewEvent, Writer
from tests.assistant.study.analysis.planted import simulated_results
from tests.benchmarks.figure import Figure

TASKS, SHORTEST = 10, 6
_HEAD = """name = "Simulated"\nseed = 1\nparticipants = 40\napplications = ["Editor"]
attributes = [{ name = "role", values = ["a", "b", "c"] }, { name = "age", values = ["young", "old"] }]
conditions = [{ name = "old" }, { name = "new" }]
consent = { text = "Simulated.", contact = "Nobody.", retention = "Briefly." }
"""


def _button(task: int, step: int) -> str:
    return f"Editor: button Step {task}.{step}"


def _write_study(folder: Path, participants: int) -> None:
    """Written straight to the store, which is far quicker than taking everyone through the runner."""
    paths = [[_button(task, step) for step in range(SHORTEST)] for task in range(TASKS)]
    tasks = (f'[[tasks]]\nname = "{n}"\nprompt = "Go"\nshortest_path = {path}\n' for n, path in enumerate(paths))
    (folder / "protocol.toml").write_text(_HEAD + "".join(tasks))
    study, chance = Study.open(folder), random.Random(0)
    with study.open_store() as store:
        people = [
            enrol(study, store, slot(study.protocol, number), pilot=False, may_train=True, may_share=True, now=number)
            for number in range(participants)
        ]
        codes = read_study(store, "Simulated").people
        for person in people:
            code, role = codes[person.person_id].code, chance.choice("abc")
            set_profile(store, code, {"role": role, "age": chance.choice(["young", "old"])})
            owner = {"person_id": person.person_id, "participant_id": person.id}
            rows = [Answer(**owner, trial_id=None, item=f"sus_{n + 1}", value=chance.randint(1, 5)) for n in range(10)]
            for task, path in enumerate(paths):
                with Writer(store, code, "study") as writer:
                    for step in path:
                        slips = chance.choice([0, 0, 1, 5 if role == "a" else 2])
                        for name in [*(_button(chance.randrange(TASKS), 0) for _ in range(slips)), step]:
                            last = writer.add(NewEvent(1.0, "click", "Editor", name))
                    writer.episode(str(task), 0, last, "study")
                won = chance.random() < 0.8
                trial = Trial(
                    condition=person.condition,
                    **owner,
                    task=str(task),
                    recording=writer.recording,
                    started_at=0,
                    seconds=last * chance.uniform(1, 4),
                    ending=Ending.DONE if won else Ending.GAVE_UP,
                    succeeded=won,
                )
                rows += [trial, Answer(**owner, trial_id=trial.id, item="seq", value=chance.randint(1, 7))]
            save(store, *rows)


def _seconds(*arguments: object) -> float:
    began = time.perf_counter()
    subprocess.run(own_command(*map(str, arguments)), check=True, capture_output=True)
    return time.perf_counter() - began


def _findings(people: int, is_way_given: bool, seeds: int = 200):
    ranked = claimed = false = 0
    for seed in range(seeds):
        results, planted = simulated_results(seed, people, True, is_way_given)
        first = findings(results, visits(results))[:3]
        is_right = {each.place.after: each.troubles[0] for each in first} == planted
        ranked += is_right
        claimed += is_right and all(each.is_claimed for each in first)
        results, _ = simulated_results(seed, people, False, is_way_given)
        false += any(each.is_claimed for each in findings(results, visits(results)))
    size = f"{people} simulated people, way {'given' if is_way_given else 'inferred'}"
    for name, count in (("planted three rank first", ranked), ("and are claimed", claimed), ("false claim", false)):
        yield Figure(f"{name}, {size}", 100 * count / seeds, "%")


def _coverage(studies: int = 2000):
    """Ten attempts a person. People differ in their log odds of success, and in their log time."""
    chance, covered = np.random.default_rng(0), defaultdict(list)
    everyone = stats.norm.ppf(np.linspace(0, 1, 10_001)[1:-1])
    for people, (first, second, spread) in product((4, 12, 30), ((0, 0, 0.2), (1, 0, 1), (3, 0.5, 1.5), (4, 2, 3))):
        rate, other = (expit(odds + spread * everyone).mean() for odds in (first, second))
        hits = defaultdict(int)
        for own, others in chance.normal(0, spread, (studies, 2, people)):
            logits = (first + own, second + own, second + others)
            a, paired, apart = ((chance.binomial(10, expit(each)) / 10).tolist() for each in logits)
            times = np.exp(own + chance.normal(0, 0.5, (10, people)).mean(axis=0)).tolist()
            for name, truth, interval in (
                ("success", rate, measures.rate(a)),
                ("paired difference", rate - other, measures.compare_rates(a, paired, True).difference),
                ("independent difference", rate - other, measures.compare_rates(a, apart).difference),
                ("time", 1, measures.typical_time(times)),
            ):
                hits[name] += interval.low <= truth <= interval.high
        for name, count in hits.items():
            covered[name].append(100 * count / studies)
    for name, shares in covered.items():
        yield Figure(f"lowest coverage of a simulated 95% interval, {name}", min(shares), "%")


def run(data: Path | None):
    for people, is_way_given in ((12, True), (20, True), (20, False), (40, True)):
        yield from _findings(people, is_way_given)
    yield from _coverage()
    for participants in (40, 400):
        with tempfile.TemporaryDirectory() as name:
            _write_study(Path(name), participants)
            for command in ("check", "status", "report", "export"):
                size = f"{participants} simulated participants, {TASKS} tasks"
                yield Figure(f"study {command}, {size}", _seconds("study", command, name), "s")
    if data and (treetest := data / "treetest").is_dir():
        with tempfile.TemporaryDirectory() as name:
            store = Path(name) / "store.db"
            _seconds("import", treetest / "events_with_answer.csv", "--users", treetest / "users.csv", "--db", store)
            told = ("--endings", treetest / "answers.csv", "--condition", "interface")
            seconds = _seconds("study", "report", *told, "--db", store, "--out", Path(name) / "report.html")
            yield Figure("study report, imported treetest", seconds, "s")
