"""A simulated study of the example's tasks, with and without hints."""

import random

from assistant.engine.demo import ATTRIBUTE, BEGINNER, EXPERT, TASKS, simulated_episodes
from assistant.study.folder import Study, write_example
from db.queries.studies import Ending
from tests.assistant.study.lab import session_at, sus
from trainer.fitting import fit

_SLIPS = [f"Practice Mail: {name}" for name in ("menu File", "menu Tools", "button Reply", "row Folders > Sent")]
_CONDITIONS = """
[[conditions]]
name = "control"
[[conditions]]
name = "guided"
guidance = true
[guidance]
model = "guide.foretask"
"""


def write_guided_example(folder):
    """With no start commands, so that nothing opens."""
    path = write_example(folder)
    lines = [line for line in path.read_text().splitlines() if not line.startswith("start =")]
    path.write_text("\n".join(lines).replace("Everyday", "Simulated") + _CONDITIONS)
    fit(simulated_episodes()).save(folder / "guide.foretask")
    return Study.open(folder)


def run_simulated(study, participants, seed=0):
    chance = random.Random(seed)
    for _ in range(participants):
        with session_at(study) as booth:
            experience = chance.choice([BEGINNER, EXPERT])
            booth.enrol(**{ATTRIBUTE: experience, "age": chance.choice(["under 30", "30 to 54"])})
            slip = 0.1 if booth.runner.session.participant.condition == "guided" else 0.3
            scripts = {"Warm-up": [Ending.DONE]}
            for goal, task in TASKS.items():
                steps = []
                for step in chance.choice(task.paths[experience]):
                    while chance.random() < slip:
                        steps.append(chance.choice(_SLIPS))
                    steps.append(step.replace("*", "Invoice 1042"))
                scripts[goal] = [*steps[:2], Ending.GAVE_UP] if chance.random() < slip else [*steps, Ending.DONE]
            ratings = [min(5, max(1, round(chance.gauss(3 + (1.2 - 2 * slip) * (-1) ** n, 0.9)))) for n in range(10)]
            answers = {"seq": min(7, round(chance.gauss(6.4 - 5 * slip, 0.9))), **sus(*ratings)}
            booth.finish(scripts, answers, pace=chance.lognormvariate(1.2 + slip, 0.3))
