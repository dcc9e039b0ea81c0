"""Simulated attempts at four tasks. Everyone slips, pauses and takes shortcuts, and problems can be planted."""

import random

from assistant.capture.events import EventKind
from assistant.study.analysis.outcomes import TrialOutcome
from assistant.study.analysis.results import Attempt, Member, Results
from assistant.study.analysis.visits import Trouble
from assistant.study.design.protocol import Task
from db.keys import ActionKey
from db.queries.studies import Person
from db.queries.study_traces import Trace, TracedAction, TracedEvent

KEY = ActionKey()
WAYS = {f"Task {task}": [f"App: button Step {task}{step}" for step in range(5)] for task in "ABCD"}
SLIPS = [f"App: menu {name}" for name in ("Edit", "View", "Help")]
TRAP, BACK, SHORTCUT = "App: button Trap", "App: button Back", "App: shortcut Ctrl+K"


def random_problems(chance):
    """Three kinds of trouble, each after one step of some task."""
    kinds = chance.sample([Trouble.WRONG_TURN, Trouble.BACKED_OUT, Trouble.REPEATED, Trouble.HESITATED], 3)
    return dict(zip(chance.sample([step for way in WAYS.values() for step in way[:2]], 3), kinds, strict=True))


def script(chance, way, problems, strength=0.6, slip=0.05):
    """Each step with the pause before it, in units of the person's pace, and whether the attempt succeeded."""
    if chance.random() < 0.3:
        way = [*way[:2], SHORTCUT, way[4]]
    steps, trouble = [], None
    for before, step in zip([None, *way], way, strict=False):
        pause = 1 if before else 3
        trouble = problems.get(before) if chance.random() < strength else None
        if trouble is Trouble.HESITATED or chance.random() < slip / 2:
            pause *= 8
        if trouble is Trouble.REPEATED or (before and chance.random() < slip / 4):
            steps += [(before, 0.2)] * chance.randint(2, 5)
        if trouble is Trouble.WRONG_TURN:
            steps += [(TRAP, 1), (BACK, 2)][: chance.randint(1, 2)]
        if trouble is Trouble.BACKED_OUT:
            steps += [(BACK, 1), (before, 1)]
        if chance.random() < slip:
            steps.append((chance.choice(SLIPS), 1))
        if before and chance.random() < slip / 4:
            return steps, False
        steps.append((step, pause))
    return steps, True


def attempt(member, task, steps, succeeded=True, way=(), condition="all"):
    """`steps` are names, or names with the seconds before them."""
    now, events = 0.0, []
    for step in steps:
        name, pause = (step, 1) if isinstance(step, str) else step
        now += pause
        events.append(TracedEvent(now, EventKind.CLICK, TracedAction(name, KEY.token(name), None)))
    outcome = TrialOutcome.SUCCESS if succeeded else TrialOutcome.FAILURE
    definition = Task(name=task, prompt="Go", shortest_path=way) if way else None
    return Attempt(member, task, condition, outcome, now, Trace(events), definition=definition)


def person(number, **profile):
    return Member(Person(f"p{number}", True, True, profile))


def simulated_results(seed, people, is_planted, is_way_given=True, repeats=1, **options):
    chance = random.Random(seed)
    problems = random_problems(chance) if is_planted else {}
    members, attempts = [person(number) for number in range(people)], []
    for member in members:
        pace, care = chance.lognormvariate(0.5, 0.4), chance.uniform(0.3, 1.7)
        for task, way in [*WAYS.items()] * repeats:
            steps, succeeded = script(chance, way, problems, **options | {"slip": options.get("slip", 0.05) * care})
            timed = [(step, pause * pace * chance.lognormvariate(0, 0.4)) for step, pause in steps]
            attempts.append(attempt(member, task, timed, succeeded, way if is_way_given else ()))
    return Results(members, attempts, KEY), problems
