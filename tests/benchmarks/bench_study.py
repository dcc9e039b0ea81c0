"""The study commands, as a researcher runs them, on simulated studies of the usual size and of ten times that."""

import random
import subprocess
import tempfile
import time
from pathlib import Path

from assistant.processes import own_command
from assistant.study.design.allocation import slot
from assistant.study.folder import Study
from assistant.study.session.enrolment import enrol
from db.queries.people import set_profile
from db.queries.studies import Answer, Ending, Trial, read_study, save
from db.writer import NewEvent, Writer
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


def run(data: Path | None):
    for participants in (40, 400):
        with tempfile.TemporaryDirectory() as name:
            _write_study(Path(name), participants)
            for command in ("check", "status", "report", "export"):
                size = f"{participants} simulated participants, {TASKS} tasks"
                yield Figure(f"study {command}, {size}", _seconds("study", command, name), "s")
    if data and (treetest := data / "treetest").is_dir():
        with tempfile.TemporaryDirectory() as name:
            store = Path(name) / "store.db"
            _seconds("import", treetest / "events.csv", "--users", treetest / "users.csv", "--db", store)
            seconds = _seconds("study", "report", "--db", store, "--out", Path(name) / "report.html")
            yield Figure("study report, imported treetest", seconds, "s")
