"""A simulated deployment: 20 people for 14 days, checked against a list of what each did and approved."""

import random
import shutil
import time
import zlib
from collections import Counter

import pytest
from nacl.exceptions import CryptoError
from nacl.public import PrivateKey, SealedBox
from typer.testing import CliRunner

from assistant.cli.main import app
from assistant.study.field.collecting import collect
from assistant.study.field.invitations import private_key
from assistant.study.field.packages import unseal
from assistant.study.field.recording import FieldPhase
from db.queries.activity import read_events
from db.queries.field_totals import read_all_prompts
from tests.assistant.study.field.deployment import SimulatedDesk, at, invited
from tests.assistant.study.pages import ReportPage
from trainer.runtime.model import Model

PATHS = {
    ("Export", "clerk"): ["Open", "Choose", "Format", "Options", "Write"],
    ("Export", "manager"): ["Open", "Quick", "Preview", "Write"],
    ("Print", "clerk"): ["Layout", "Printer", "Copies", "Send"],
    ("Print", "manager"): ["Layout", "Printer", "Copies", "Send"],
}
LEAVER, TRAVELLER, REFUSER = 5, 6, 7


def foretask(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.fixture
def set_zone(monkeypatch):
    def change(zone):
        monkeypatch.setenv("TZ", zone)
        time.tzset()

    yield change
    monkeypatch.undo()
    time.tzset()


def live_through_study(number, desk, post, set_zone):
    """Gives the approved (time, minutes from UTC, action), and the outcomes of the approved prompts."""
    rng, role = random.Random(number), desk.participation.membership.consent.profile["role"]
    approved, outcomes = [], Counter()
    for day in range(1, 15):
        offset = 540 if number == TRAVELLER and day > 7 else 0
        set_zone("JST-9" if offset else "UTC0")
        if day % 5 == number % 5:
            desk.stop()
            desk.start()
        desk.now = at(day, 8)
        desk.participation.send_daily(desk.now)
        desk.work(at(day, 8, 30), "Too early", "Still too early")
        for hour in (10, 12, 14, 16):
            goal = rng.choice(["Export", "Print"])
            steps = [*rng.sample(["Zoom", "Undo", "Find"], rng.randrange(2)), *PATHS[goal, role]]
            approved += [(when, offset, name) for when, name in desk.work(at(day, hour, rng.randrange(20)), *steps)]
            if asking := desk.recording.open_prompt:
                outcomes[outcome := rng.choices(["answered", "declined", "missed"], [8, 1, 1])[0]] += 1
                if outcome != "missed":
                    answer = goal if asking.prompt.kind == "goal" else min(1 + day // 3, 5)
                    desk.recording.answer(answer if outcome == "answered" else None)
                desk.wait(130)
        if day == 2 + number % 10:
            private = desk.work(at(day, 16, 35), "Secret one", "Secret two")
            desk.recording.answer("Export" if (asking := desk.recording.open_prompt) and asking.prompt.options else 1)
            desk.work(at(day, 16, 45), "Secret entry", "Secret lock", app="Diary")
            desk.recording.forget_recent()
            desk.recording.flush()
            desk.participation.remove(spans=[(private[0][0], private[-1][0])], apps=["Diary"])
            desk.is_paused = True
            desk.work(at(day, 16, 55), "Secret while paused")
            desk.is_paused = False
        desk.work(at(day, 17, 5), "Too late")
        desk.recording.flush()
        if number % 2 and day % 4 == 0:
            desk.send(post)
    desk.work(at(15, 10), "Too late by a day")
    assert desk.recording.phase is FieldPhase.OVER
    desk.recording.answer_closing({"umux_1": 6, "wish": "<b>Fewer</b> dialogs"})
    outcomes.update(answered=2, declined=1)
    desk.send(post)
    desk.stop()
    return approved, outcomes


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="The time zone cannot be changed for one process.")
def test_the_collected_store_is_what_twenty_people_approved(tmp_path, set_zone):
    set_zone("UTC0")
    study, invitations = invited(tmp_path / "study")
    post, inbox = tmp_path / "post", tmp_path / "inbox"
    post.mkdir(), inbox.mkdir()
    desks, approved, outcomes = [], {}, Counter()
    for number, invitation in enumerate(invitations):
        set_zone("UTC0")
        profile = {"role": ["clerk", "manager"][number % 2], "site": ["north", "south"][number // 2 % 2]}
        agrees = number != REFUSER
        desk = SimulatedDesk(
            tmp_path / f"home-{number}",
            invitation,
            profile,
            may_train=agrees,
            may_share=agrees,
            daily_folder=None if number % 2 else post,
        )
        desks.append(desk)
        events, answers = live_through_study(number, desk, post, set_zone)
        if number != LEAVER:
            approved[desk.code] = events
            outcomes += answers
    set_zone("UTC0")
    leaver = desks[LEAVER]

    packages = sorted(post.iterdir(), key=lambda path: path.name[-21:])
    with study.open_store() as store:
        key = private_key(study, store)
    for sealed in (path.read_bytes() for path in packages):
        box = sealed.partition(b"\n")[2][32:]
        opened = zlib.decompress(SealedBox(key).decrypt(box))
        assert not any(word in opened for word in (b"Secret", b"Diary", b"Too "))
        assert not any(word in sealed for word in (b"Editor", b"clerk", b"manager", unseal(sealed, key).person.bytes))
        with pytest.raises(CryptoError):
            SealedBox(PrivateKey.generate()).decrypt(box)
    secret = bytes(key).hex().encode()
    holders = [path.name for path in tmp_path.rglob("*") if path.is_file() and secret in path.read_bytes()]
    assert holders == ["private.key"]

    # They arrive in no order and some twice, and some of the leaver's only after the withdrawal.
    random.Random(1).shuffle(packages)
    third = len(packages) // 3
    for path in packages[: 2 * third]:
        shutil.copy(path, inbox)
    foretask("study", "collect", inbox, "--study", study.folder)
    assert "earlier missing" in foretask("study", "status", study.folder)
    leaver.start()
    leaver.recording.close()
    leaver.participation.withdraw(inbox, leaver.now)
    leaver.participation.erase()
    assert list(leaver.home.folder.iterdir()) == [leaver.home.used_invitations]
    assert f"{leaver.code} has withdrawn" in foretask("study", "collect", inbox, "--study", study.folder)
    for path in packages[third:] + [path for path in packages if leaver.code in path.name]:
        shutil.copy(path, inbox / f"again {path.name}")
    assert not collect(study, inbox).refused
    assert (collect(study, inbox).packages, len(list(inbox.glob(f"*{leaver.code}*")))) == (0, 1)

    with study.open_store() as store:
        collected = {code: [] for code in approved}
        for event in read_events(store):
            collected[event.person].append((event.time, event.utc_offset, event.label))
        assert {code: sorted(events) for code, events in collected.items()} == {
            code: sorted(events) for code, events in approved.items()
        }
        assert Counter(str(prompt.outcome) for _, prompt in read_all_prompts(store)) == outcomes
    kept = b"".join(path.read_bytes() for path in study.folder.rglob("*") if path.is_file())
    assert leaver.code.encode() not in kept

    status = foretask("study", "status", study.folder)
    assert "20 invited, 19 heard from, 19 finished, 1 withdrawn" in status and "missing" not in status
    assert [line.split()[3] for line in status.splitlines()[1:-1]] == ["14"] * 19

    foretask("train", "--db", study.store_path, "--out", tmp_path / "model.foretask")
    trees = Model.load(tmp_path / "model.foretask").goals
    assert (trees["Export"].split.name, trees["Export"].people) == ("role", 18)

    html = (tmp_path / foretask("study", "report", study.folder).strip()).read_text(encoding="utf-8")
    page = ReportPage(html)
    assert page.row("Applications and commands", "Editor")["Actions"] == f"{sum(map(len, approved.values())):,}"
    assert "role" in page.text["User types"] and "Copies" in page.text["Routines"]
    assert f"{outcomes['missed']} missed" in page.text["Summary"]
    assert "<b>Fewer" not in html and "Fewer" in html and not any(desk.code in html for desk in desks)

    foretask("study", "export", study.folder)
    exported = "".join(path.read_text(encoding="utf-8") for path in (study.folder / "export").iterdir())
    assert desks[0].code in exported and desks[REFUSER].code not in exported
    foretask("study", "withdraw", study.folder, desks[0].code, "--yes")
    assert not any(desks[0].code.encode() in path.read_bytes() for path in study.folder.rglob("*") if path.is_file())
    foretask(
        "guide", "export", "--title", "Simulated", "--out", tmp_path / "g.foretask", "--db", study.store_path, "--yes"
    )
    assert set(Model.load(tmp_path / "g.foretask").goals) == {"Export", "Print"}
