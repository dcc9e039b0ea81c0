"""How far each participant of a field study has come."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from assistant.study.folder import Study
from db.queries.field import AskedPrompt, PromptOutcome
from db.queries.field_totals import DayOfUse, ReceivedPackage, read_all_prompts, read_days, read_packages
from db.queries.studies import NOT_JOINED, Participant, Status, StudyRecords, read_study
from db.store import Store

STATUS_COLUMNS = ("Code", "Condition", "State", "Days", "Hours", "Unnamed clicks", "Prompts answered", "Latest package")


class FieldTotals(NamedTuple):
    records: StudyRecords
    days: Sequence[DayOfUse] = ()
    prompts: Sequence[tuple[UUID, AskedPrompt]] = ()
    packages: Sequence[ReceivedPackage] = ()

    @property
    def joined(self) -> list[Participant]:
        return [each for each in self.records.participants if each.consented_at != NOT_JOINED]

    @property
    def withdrawn(self) -> int:
        return max(len(self.records.arrivals) - len(self.joined), 0)

    @property
    def summary(self) -> str:
        finished = sum(each.status == Status.FINISHED for each in self.joined)
        invited = len(self.records.participants) + self.withdrawn
        return f"{invited} invited, {len(self.joined)} heard from, {finished} finished, {self.withdrawn} withdrawn"


def read_totals(store: Store, study: str) -> FieldTotals:
    return FieldTotals(read_study(store, study), read_days(store), read_all_prompts(store), read_packages(store))


def study_totals(study: Study) -> FieldTotals:
    """Looking makes no store."""
    if not Store.exists(study.store_path):
        return FieldTotals(StudyRecords())
    with study.open_store() as store:
        return read_totals(store, study.protocol.name)


def count_packages(study: Study) -> int:
    if not Store.exists(study.store_path):
        return 0
    with study.open_store() as store:
        return len(read_packages(store))


def status_rows(totals: FieldTotals) -> list[list[str]]:
    """One row of STATUS_COLUMNS for each person, in the order of invitation."""
    return [_row(totals, each) for each in sorted(totals.records.participants, key=lambda each: each.slot or 0)]


def _row(totals: FieldTotals, participant: Participant) -> list[str]:
    person = participant.person_id
    who = [totals.records.people[person].code, participant.condition]
    state = "excluded" if participant.is_excluded else str(participant.status).replace("unfinished", "taking part")
    if not (packages := [each for each in totals.packages if each.person_id == person]):
        return [*who, state.replace("taking part", "invited"), *["–"] * 5]
    days = [each for each in totals.days if each.person == person]
    prompts = [each for owner, each in totals.prompts if owner == person and each.first <= each.last]
    clicks, numbers = sum(each.clicks for each in days), {each.number for each in packages}
    latest = f"{datetime.fromtimestamp(max(each.made_at for each in packages)):%Y-%m-%d %H:%M}"
    missing = max(numbers) - len(numbers)
    return [
        *who,
        state,
        str(len(days)),
        f"{sum(each.minutes for each in days) / 60:.1f}",
        f"{sum(each.unnamed_clicks for each in days) / clicks:.0%}" if clicks else "–",
        f"{sum(each.outcome is PromptOutcome.ANSWERED for each in prompts)} of {len(prompts)}",
        latest + f" ({missing} earlier missing)" * (missing > 0),
    ]
