"""Scoring past trials again by an amended protocol's success rules, from what the store kept of them."""

import time
from dataclasses import replace
from typing import NamedTuple

from assistant.capture.actions import ANY_NAME
from assistant.errors import UserError
from assistant.study.analysis.outcomes import is_trainable
from assistant.study.design import success
from assistant.study.design.protocol import Protocol, Task
from assistant.study.design.steps import step_key
from assistant.study.design.versions import check_against_frozen, stored_protocol
from assistant.study.folder import Study, protocol_of
from db.keys import ActionKey, is_token
from db.queries.studies import Ending, Trial, TrialEvent, read_study, read_trial_events, save
from db.store import Store
from db.words import counted


class _Unknown(Exception):
    """The store kept too little to tell. The message says what is lacking."""


class Rescoring(NamedTuple):
    changed: list[str]
    undecided: list[str]

    def __str__(self) -> str:
        lines = [f"{counted(len(self.changed), 'outcome')} changed.", *self.changed]
        if self.undecided:
            lines += ["These keep their outcome, which you can overrule:", *self.undecided]
        return "\n".join(lines)


def rescore(study: Study) -> Rescoring:
    """Each trial is scored from its first outcome, so this can be repeated, and undone by another amendment."""
    if not study.records().participants:
        raise UserError("Nobody has taken part yet, so there is nothing to rescore.")
    result = Rescoring([], [])
    with study.open_store() as store:
        check_against_frozen(study, store)
        records = read_study(store, study.protocol.name)
        changes, trainable = [], {}
        for participant in records.participants:
            followed = protocol_of(records.protocols[participant.protocol_id])
            for trial in records.trials[participant.id]:
                name = f"  {records.people[participant.person_id].code}, {trial.task}"
                try:
                    scored = _scored(trial, followed, study.protocol, store)
                except _Unknown as lack:
                    result.undecided.append(f"{name}: {lack}.")
                    continue
                if scored != trial:
                    changes.append(scored)
                    trainable[trial.recording] = is_trainable(followed, participant, scored)
                if scored.succeeded != trial.succeeded:
                    verdict = "success" if scored.succeeded else "no success"
                    result.changed.append(f"{name}: now {verdict}{', but overruled' * bool(trial.overruled_as)}.")
        is_frozen = any(stored.frozen_at is not None for stored in records.protocols.values())
        # The report lists the version that the trials were scored by.
        version = [stored_protocol(study, records, time.time())] if changes and is_frozen else []
        save(store, *version, *changes, trainable=trainable)
    return result


def _scored(trial: Trial, followed: Protocol, amended: Protocol, store: Store) -> Trial:
    first = replace(trial, **(trial.first_score or {}), first_score=None)
    names = [task.name for task in amended.tasks], [each.name for each in amended.conditions]
    if first.ending == Ending.INTERRUPTED or trial.task not in names[0] or trial.condition not in names[1]:
        return first
    old, new = followed.task(trial.task, trial.condition), amended.task(trial.task, trial.condition)
    if _rule(old) == _rule(new):
        return first
    file_is_right = trial.files.get(success.check_digest(new.success_file)) if new.success_file else True
    if file_is_right is None:
        raise _Unknown("its file was not kept")
    if new.success_answer and not old.question:
        raise _Unknown("it asked no question")
    # An action that does the same as a success action counted at the time, but only the action itself is stored.
    is_widened = set(old.success) <= set(new.success) and set(old.success_page) <= set(new.success_page)
    had_reached = first.succeeded and bool(old.success or old.success_page) and is_widened
    moment = _moment_reached(first, new, read_trial_events(store, trial), store.key, must_know=not had_reached)
    has_reached = had_reached or moment is not None
    succeeded = success.succeeds(new, has_reached=has_reached, file_is_right=file_is_right, answer=trial.answer)
    if success.ends_by_itself(new) and succeeded:
        seconds = first.seconds if moment is None or new.success_file else round(max(moment, 0.001), 3)
        scored = replace(first, succeeded=True, ending=Ending.REACHED, seconds=seconds)
    else:
        ending = Ending.DONE if first.ending == Ending.REACHED else first.ending
        scored = replace(first, succeeded=succeeded and ending == Ending.DONE, ending=ending)
    if scored == first:
        return first
    return replace(scored, first_score={"succeeded": first.succeeded, "ending": first.ending, "seconds": first.seconds})


def _rule(task: Task) -> tuple[object, ...]:
    return task.success, task.success_page, task.success_file, task.success_answer


def _moment_reached(
    trial: Trial, task: Task, events: list[TrialEvent], key: ActionKey, must_know: bool
) -> float | None:
    """On the task's clock. Where content is hashed, only an exact name, address or title can be recognised."""
    tokens = {key.token(name) for name in task.success}
    tokens |= {key.token(form(page)) for page in task.success_page for form in (success.page_key, step_key)}
    times = [
        event.time
        for event in events
        if not tokens.isdisjoint({event.token, event.family}) or success.is_success_action(task, [event.name or ""])
    ]
    times += [
        time
        for time, address, title in trial.pages
        if time > trial.started_at
        and (not tokens.isdisjoint({address, title}) or success.is_success_page(task, address, title))
    ]
    if times:
        return min(trial.clock_at(min(times)), trial.seconds or 0.0)
    is_hashed = any(is_token(address) for _, address, _ in trial.pages)
    for page in task.success_page if must_know else ():
        if not trial.pages or "=" in page or (is_hashed and (ANY_NAME in page or page.startswith("/"))):
            raise _Unknown("too little is kept of its pages")
    return None
