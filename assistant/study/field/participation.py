"""The study that this computer's owner has joined: their consent, its own store, and what leaves it."""

import hashlib
import secrets
import shutil
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import date
from pathlib import Path
from uuid import UUID

from pydantic import BaseModel, ValidationError

from assistant.errors import UserError
from assistant.home import Home
from assistant.study.field.invitations import Invitation
from assistant.study.field.packages import MOST_EVENTS, PACKAGE_SUFFIX, GivenConsent, Package, seal
from db.files import replacing, write_text
from db.keys import ActionKey
from db.queries.field import RecordingPart, mark_sent, read_unsent, remove_activity
from db.store import Store

REVIEW_SECONDS = 86_400
"""Sending daily leaves out what is newer than this, so that there is time to remove it."""


class Membership(BaseModel):
    invitation: Invitation
    consent: GivenConsent
    joined_on: date
    tag: str
    """In the packages' names, to keep two computers of one participant apart."""
    daily_folder: Path | None = None
    has_set_autostart: bool = False
    """Whether starting at login was switched on for this study, and so ends with it."""
    sent_daily_on: date | None = None
    has_sent_all: bool = False
    sealed: int = 0
    delivered: int = 0
    """How many packages have been made, and how many of those have been saved where the person chose."""


def join(
    home: Home,
    invitation: Invitation,
    now: float,
    *,
    profile: Mapping[str, str],
    may_train: bool = False,
    may_share: bool = False,
    daily_folder: Path | None = None,
    has_set_autostart: bool = False,
) -> None:
    """Call it once the person has agreed."""
    check_can_join(home, invitation, now)
    answers = {
        each.name: each.checked(profile[each.name]) for each in invitation.protocol.attributes if profile.get(each.name)
    }
    if daily_folder:
        _check_folder(daily_folder)
    membership = Membership(
        invitation=invitation,
        consent=GivenConsent(time=now, may_train=may_train, may_share=may_share, profile=answers),
        joined_on=invitation.plan.day_of(now),
        tag=secrets.token_hex(2),
        daily_folder=daily_folder,
        has_set_autostart=has_set_autostart,
    )
    shutil.rmtree(home.create().membership.parent, ignore_errors=True)  # What a crash while leaving has left.
    write_text(home.membership, membership.model_dump_json(exclude_defaults=True))


def check_can_join(home: Home, invitation: Invitation, now: float) -> None:
    if home.membership.exists():
        raise UserError("You are already in a study on this computer. Finish or leave that one first.")
    name, today = invitation.protocol.name, invitation.plan.day_of(now)
    if _mark(invitation) in _used_marks(home):
        raise UserError(f"You have left or finished “{name}”. To take part again, ask for a new invitation.")
    first, last = invitation.plan.dates(today)
    if last < first:
        raise UserError(f"“{name}” ended on {last}.")
    if not invitation.plan.has_day_to_record(today):
        raise UserError(f"“{name}” records {invitation.plan.hours_in_words}: on no day from {first} to {last}.")


def _mark(invitation: Invitation) -> str:
    """It tells nothing to someone who does not hold the invitation."""
    return hashlib.sha256(invitation.person.bytes).hexdigest()


def _used_marks(home: Home) -> list[str]:
    path = home.used_invitations
    return path.read_text(encoding="ascii", errors="ignore").split() if path.exists() else []


class Participation:
    """Reading, removing, sending and leaving are slow: call them on any thread but the interface's."""

    def __init__(self, home: Home) -> None:
        self._home, self._file, self._folder = home, home.membership, home.membership.parent
        try:
            self.membership = Membership.model_validate_json(self._file.read_bytes())
        except ValidationError:
            raise UserError(f"{self._file} is damaged, so the study that you joined is not recording.") from None
        self.invitation = self.membership.invitation
        self.first_day, self.last_day = self.invitation.plan.dates(self.membership.joined_on)
        self.store = Store.open(self._folder / "store.db", key=ActionKey(bytes.fromhex(self.invitation.action_key)))
        self._lock = threading.RLock()

    def is_over(self, now: float) -> bool:
        return self.invitation.plan.day_of(now) > self.last_day

    def unsent(self, before: float = float("inf")) -> list[RecordingPart]:
        with self._lock:
            return read_unsent(self.store, MOST_EVENTS, before)

    def remove(
        self,
        spans: Sequence[tuple[float, float]] = (),
        apps: Sequence[str] = (),
        answers: Sequence[UUID] = (),
        single_events: Sequence[tuple[UUID, int]] = (),
    ) -> None:
        with self._lock:
            remove_activity(self.store, spans, apps, answers, single_events)

    def send(self, parts: Sequence[RecordingPart], folder: Path, now: float) -> list[Path]:
        """Seal exactly these parts, as they were reviewed, and save every package that has not been saved yet."""
        with self._lock:
            _check_folder(folder)
            is_last = self.is_over(now) and _size(parts) >= _size(self.unsent())
            # Even an empty package tells that the person has joined, or has finished.
            is_news = not self.membership.sealed or (is_last and not self.membership.has_sent_all)
            groups = list(_grouped(parts)) or [[]] * is_news
            for group in groups:
                package = Package(
                    kind="data",
                    person=self.invitation.person,
                    number=self.membership.sealed + 1,
                    made_at=now,
                    is_last=is_last and group is groups[-1],
                    consent=self.membership.consent,
                    parts=group,
                )
                _write(self._kept(package.number), seal(package, self.invitation.public_key))
                # In this order a crash sends something twice, which does no harm, and never not at all.
                self._update(sealed=package.number, has_sent_all=package.is_last)
                mark_sent(self.store, group)
            return self.save_again(folder, self.membership.delivered + 1)

    def send_daily(self, now: float) -> list[Path]:
        with self._lock:
            folder, today = self.membership.daily_folder, date.fromtimestamp(now)
            is_new = now - self.membership.consent.time < REVIEW_SECONDS  # The consent and profile wait a day too.
            if folder is None or is_new or self.membership.sent_daily_on == today:
                return []
            saved = self.send(self.unsent(before=now - REVIEW_SECONDS), folder, now)
            self._update(sent_daily_on=today)
            return saved

    def save_again(self, folder: Path, first: int = 1) -> list[Path]:
        """Copy the packages that were made, for when one was lost on its way."""
        with self._lock:
            _check_folder(folder)
            kept = map(self._kept, range(first, self.membership.sealed + 1))
            saved = [_write(folder / path.name, path.read_bytes()) for path in kept]
            self._update(delivered=self.membership.sealed)
            return saved

    def set_daily_folder(self, folder: Path | None) -> None:
        with self._lock:
            self._update(daily_folder=folder)

    def withdraw(self, folder: Path, now: float) -> Path:
        """Save the package that makes the researcher's Foretask erase this person, and take back what can be."""
        with self._lock:
            _check_folder(folder)
            withdrawal = Package(kind="withdrawal", person=self.invitation.person, made_at=now)
            package = seal(withdrawal, self.invitation.public_key)
            path = _write(folder / f"{self.invitation.code}-withdrawal{PACKAGE_SUFFIX}", package)
            for place in filter(None, {folder, self.membership.daily_folder}):
                for number in range(1, self.membership.sealed + 1):
                    with suppress(OSError):
                        (place / self._kept(number).name).unlink()
            self._update(daily_folder=None)
            return path

    def erase(self) -> None:
        """Remove the study from this computer. Its recording must have been closed."""
        with self._lock:
            self.membership = self.membership.model_copy(update={"daily_folder": None})
            self.store.close()
            self._file.unlink(missing_ok=True)
            shutil.rmtree(self._folder)
            write_text(self._home.used_invitations, "\n".join([*_used_marks(self._home), _mark(self.invitation)]))

    def _kept(self, number: int) -> Path:
        return self._folder / "sent" / f"{self.invitation.code}-{self.membership.tag}-{number:03}{PACKAGE_SUFFIX}"

    def _update(self, **changes: object) -> None:
        if (changed := self.membership.model_copy(update=changes)) != self.membership:
            write_text(self._file, changed.model_dump_json(exclude_defaults=True))
            self.membership = changed


def _size(parts: Sequence[RecordingPart]) -> int:
    return sum(len(part.events) + len(part.prompts) for part in parts)


def _grouped(parts: Sequence[RecordingPart]) -> Iterator[list[RecordingPart]]:
    group: list[RecordingPart] = []
    for part in parts:
        if sum(len(each.events) for each in (*group, part)) > MOST_EVENTS:
            yield group
            group = []
        group.append(part)
    if group:
        yield group


def _check_folder(folder: Path) -> None:
    """It is never made: in place of a drive that is not mounted, it would swallow the packages."""
    if not folder.is_dir():
        raise UserError(f"There is no folder {folder}, so nothing was saved there.")


def _write(path: Path, content: bytes) -> Path:
    with replacing(path) as draft:
        draft.write_bytes(content)
    return path
