"""Taking packages into the study's store: in any order, any number of times, and each whole or not at all."""

import hashlib
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from uuid import UUID

from assistant.errors import UserError, explain
from assistant.study.design.protocol import Protocol
from assistant.study.field.invitations import private_key, require_field
from assistant.study.field.packages import PACKAGE_SUFFIX, Package, read_sealed, unseal
from assistant.study.folder import Study, protocol_of
from assistant.study.withdrawal import withdraw
from db.deletion.tombstones import read_marks
from db.queries.field import EpisodeLabel, ForeignRecordingError, PromptOutcome, add_part, note_package
from db.queries.field_totals import read_packages
from db.queries.people import write_profile
from db.queries.studies import Participant, read_study
from db.recovery.upkeep import keep_up
from db.store import Store
from db.words import counted

_JOINED_AGAIN = (
    "It is from someone who withdrew and then joined again with the same invitation. "
    "Ask them to leave the study, and give them a new one."
)


@dataclass
class Collected:
    packages: int = 0
    events: int = 0
    repeated: int = 0
    withdrawals: list[str] = field(default_factory=list)
    refused: dict[Path, str] = field(default_factory=dict)

    def __str__(self) -> str:
        summary = f"Collected {counted(self.packages, 'package')} with {counted(self.events, 'new event')}."
        if self.repeated:
            summary += f" Already collected: {counted(self.repeated, 'package')}."
        refusals = (f"Not collected: {path}. {reason}" for path, reason in self.refused.items())
        return "\n".join([summary, *self.withdrawals, *refusals])


def collect(study: Study, place: Path, progress: Callable[[float, str], None] = lambda *_: None) -> Collected:
    """`place` is a package, or a folder that is searched with its subfolders."""
    require_field(study)
    if not Store.exists(study.store_path):
        raise UserError(f"Nobody has been invited to “{study.protocol.name}”: there is no {study.store_path}.")
    if not place.exists():
        raise UserError(f"There is no folder or file {place}.")
    found = (path for path in place.rglob(f"*{PACKAGE_SUFFIX}*") if path.is_file() and path.name[0] != ".")
    if not (paths := [place] if place.is_file() else sorted(found)):
        raise UserError(f"There is no package (*{PACKAGE_SUFFIX}) in {place}.")
    with study.open_store() as store:
        collector = _Collector(study, store)
        for index, path in enumerate(paths):
            progress(index / len(paths), "Opening packages")
            try:
                collector.take(path)
            except (UserError, ForeignRecordingError, OSError) as error:
                collector.result.refused[path] = explain(error)
        keep_up(store, backs_up_now=len(paths) > collector.result.repeated + len(collector.result.refused))
    collector.carry_out_withdrawals()
    return collector.result


class _Collector:
    def __init__(self, study: Study, store: Store) -> None:
        self._study, self._store, self._key = study, store, private_key(study, store)
        self._records = read_study(store, study.protocol.name)
        self._invited = {each.person_id: each for each in self._records.participants}
        self._received = {each.id: each.person_id for each in read_packages(store)}
        with store.reading() as connection:
            self._forgotten = read_marks(connection)
        self._leaving: dict[UUID, float] = {}
        self._joined_at: dict[Path, float] = {}
        self._files: dict[UUID, list[Path]] = defaultdict(list)
        """Each person's packages of data."""
        self.result = Collected()

    def take(self, path: Path) -> None:
        sealed = read_sealed(path)
        digest = UUID(bytes=hashlib.sha256(sealed).digest()[:16])
        if person := self._received.get(digest):
            self._files[person].append(path)
            self.result.repeated += 1
            return
        package = unseal(sealed, self._key)
        if package.person not in self._invited and package.person not in self._forgotten:
            raise UserError("It is from nobody who was invited from this store.")
        if package.kind == "withdrawal":
            self._leaving[package.person] = max(package.made_at, self._leaving.get(package.person, 0))
            return
        assert package.consent
        self._joined_at[path] = package.consent.time
        self._files[package.person].append(path)
        if package.person in self._invited:
            self._add(package, self._invited[package.person], digest)

    def _add(self, package: Package, participant: Participant, digest: UUID) -> None:
        protocol, consent = protocol_of(self._records.protocols[participant.protocol_id]), package.consent
        assert consent
        labels, profile = _labels(package, protocol), _profile(consent.profile, protocol)
        with self._store.writing() as connection:
            events = sum(add_part(connection, package.person, part, labels) for part in package.parts)
            receipt = {"id": digest, "number": package.number, "made_at": package.made_at}
            choices = {"may_train": consent.may_train, "may_share": consent.may_share}
            if note_package(connection, participant, protocol.name, receipt, consent.time, choices, package.is_last):
                write_profile(connection, package.person, profile)
        self._received[digest] = package.person
        self.result.packages += 1
        self.result.events += events

    def carry_out_withdrawals(self) -> None:
        for person in self._leaving.keys() & self._invited.keys():
            self.result.withdrawals.append(withdraw(self._study.path, self._records.people[person].code))
        for person in (self._leaving.keys() | self._forgotten) & self._files.keys():
            for path in self._files[person]:
                if 0 < self._leaving.get(person, 0) < self._joined_at.get(path, 0):
                    self.result.refused[path] = _JOINED_AGAIN
                    continue
                try:
                    path.unlink()
                    self.result.withdrawals.append(f"Deleted {path}, which was from someone who has withdrawn.")
                except OSError:
                    self.result.refused[path] = "It is from someone who has withdrawn. Delete it."


def _labels(package: Package, protocol: Protocol) -> dict[UUID, EpisodeLabel]:
    """The label that each answer gives its stretch. Only the protocol's own questions and answers are accepted."""
    assert protocol.field
    prompts = {each.name: each for each in protocol.field.prompts}
    items = {item.name: item for item in (*(each.item for each in prompts.values()), *protocol.field_closing_items)}
    labels = {}
    for asked in (prompt for part in package.parts for prompt in part.prompts):
        options = prompts[asked.name].options if asked.name in prompts else ()
        is_off_scale = asked.name not in items or not (
            asked.value is None or 1 <= asked.value <= items[asked.name].points
        )
        if is_off_scale or (options and asked.text and asked.text not in options):
            raise UserError("It holds an answer that the protocol does not allow.")
        if options and asked.text and asked.outcome is PromptOutcome.ANSWERED and asked.first <= asked.last:
            labels[asked.id] = EpisodeLabel(asked.text, prompts[asked.name].kind == "behaviour")
    return labels


def _profile(given: dict[str, str], protocol: Protocol) -> dict[str, str]:
    asked = {each.name: each for each in protocol.attributes}
    if any(
        name not in asked or not (asked[name].range or value in asked[name].values) for name, value in given.items()
    ):
        raise UserError("It holds a profile that the protocol does not allow.")
    return {name: asked[name].checked(value) for name, value in given.items()}
