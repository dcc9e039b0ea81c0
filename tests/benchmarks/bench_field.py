"""`study collect` and `report` on a simulated field study: 20 people, 14 daily packages each, five million events."""

import os
import random
import subprocess
import sys
import tempfile
import time
import uuid
from pathlib import Path

from assistant.processes import own_command
from assistant.study.field.invitations import read_invitation
from assistant.study.field.packages import PACKAGE_SUFFIX, GivenConsent, Package, seal
from db.keys import ActionKey
from db.queries.actions import ActionRow
from db.queries.field import AskedPrompt, PromptOutcome, RecordingPart
from tests.assistant.study.field.deployment import at, invited
from tests.benchmarks.figure import Figure

PEOPLE, DAYS, EVENTS_A_DAY, ACTIONS = 20, 14, 17_858, 500
STRETCH = 180
"""The five minutes that an answer labels."""


def _answer(rng, events):
    stretch = {"first": events[0][0], "last": events[-1][0], "time": events[-1][3] + 5, "utc_offset": 0}
    return AskedPrompt(name="doing", outcome=PromptOutcome.ANSWERED, text=rng.choice(["Export", "Print"]), **stretch)


def _write_packages(folder: Path) -> None:
    rng = random.Random(1)
    for invitation in map(read_invitation, invited(folder, PEOPLE)[1]):
        key = ActionKey(bytes.fromhex(invitation.action_key))
        names = [f"Editor: button Command {number}" for number in range(ACTIONS)]
        actions = [ActionRow(key.token(name), name, "Editor") for name in names]
        profile = {"role": rng.choice(["clerk", "manager"]), "site": rng.choice(["north", "south"])}
        consent = GivenConsent(time=at(1, 8), may_train=True, may_share=True, profile=profile)
        for day in range(1, DAYS + 1):
            start, chosen = at(day, 9), rng.choices(range(ACTIONS), k=EVENTS_A_DAY)
            events = [(n, action, "click", start + 1.6 * n + rng.random(), 0, None) for n, action in enumerate(chosen)]
            prompts = [_answer(rng, events[first : first + STRETCH]) for first in (2000, 8000, 14_000)]
            parts = [RecordingPart(uuid.uuid4(), actions, events, [], prompts)]
            package = Package.model_construct(
                kind="data", person=invitation.person, number=day, made_at=at(day, 18), consent=consent, parts=parts
            )
            (folder / f"{rng.random()}{PACKAGE_SUFFIX}").write_bytes(seal(package, invitation.public_key))


def _measure(name: str, *arguments: object, says: str = ""):
    began = time.perf_counter()
    process = subprocess.Popen(own_command("study", *map(str, arguments)), stdout=subprocess.PIPE, text=True)
    assert says in process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    yield Figure(f"{name}: processor time", usage.ru_utime + usage.ru_stime, "s")
    yield Figure(f"{name}: time on the clock", time.perf_counter() - began, "s")
    yield Figure(f"{name}: peak memory", usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10), "MiB")


def run(data: Path | None):
    with tempfile.TemporaryDirectory() as name:
        _write_packages(folder := Path(name))
        events = f"{PEOPLE * DAYS * EVENTS_A_DAY:,} new events"
        yield from _measure("study collect, five million events", "collect", folder, says=events)
        yield from _measure("study collect, the same again", "collect", folder, says=" 0 new events")
        yield from _measure("study status", "status", folder)
        yield from _measure("study report", "report", folder)
        assert "User types" in next(folder.rglob("*.html")).read_text(encoding="utf-8")
