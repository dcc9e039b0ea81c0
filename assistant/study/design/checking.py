"""Checks that need more than the protocol's text: its model, its programs and the store."""

import re
import time
from collections.abc import Iterator
from datetime import timedelta

from assistant.capture.events import Policy
from assistant.capture.naming.applications import why_not_recorded
from assistant.capture.observe import privacy
from assistant.capture.pages.site_map import SiteMap
from assistant.capture.platforms import can_take_pictures
from assistant.engine.hints.library import Library
from assistant.errors import EXPECTED_ERRORS, explain
from assistant.study.design.allocation import full_round
from assistant.study.design.field_plan import FieldPlan
from assistant.study.design.protocol import MATERIALS_FOLDER, Condition, Protocol, Task, check_distinct
from assistant.study.design.rehearsal import gets_hint, user_types
from assistant.study.design.success import ends_by_itself, is_file_right, is_success_action
from assistant.study.design.versions import check_against_frozen
from assistant.study.folder import Study
from assistant.study.session.launcher import can_start
from assistant.toml_files import Mistake
from db.keys import ActionKey, is_token
from db.store import Store
from db.words import counted
from trainer.runtime.model import Model

_ADDRESS = re.compile(r"(https?://)?[a-z0-9-]+(\.[a-z0-9-]+)+(:[0-9]+)?(?(1)(/\S*)?|/\S*)")
"""Without its scheme an address needs a path, to be told from a title or a file's name."""


def load_model(study: Study) -> Model | None:
    guidance = study.protocol.guidance
    try:
        return Model.load(study.folder / guidance.model) if guidance else None
    except EXPECTED_ERRORS as error:
        raise study.refuse(explain(error).rstrip("."), "guidance", "model") from None


def check_study(study: Study, now: float | None = None) -> list[str]:
    """Raise for what would stop a participant; return what merely deserves a second look."""
    protocol, model = study.protocol, load_model(study)
    for reason in filter(None, map(why_not_recorded, protocol.applications)):
        raise study.refuse(reason.rstrip("."), "applications")
    if protocol.site_map:
        SiteMap.load(str(study.folder / protocol.site_map))
    if Store.exists(study.store_path):
        with study.open_store() as store:
            check_against_frozen(study, store)
    for index, condition in enumerate(protocol.conditions):
        if condition.materials and not (study.folder / condition.materials).is_dir():
            raise study.refuse(
                f"there is no folder {study.folder / condition.materials}", "conditions", index, "materials"
            )
    library = Library(ActionKey(), [model] if model else [])
    advice = _check_field(study, protocol.field, now or time.time()) if protocol.field else []
    for condition, task in protocol.procedures:
        _check_task(study, condition, task, library)
        advice += _advice_on(study, condition, task, library)
    if model and (hidden := sum(map(is_token, model.vocabulary))):
        advice.append(f"The model has {counted(hidden, 'step')} whose name is hashed; no hint can point at those.")
    if protocol.participants % (whole := full_round(protocol)):
        advice.append(f"Task orders and conditions balance exactly only with a multiple of {whole} participants.")
    if protocol.consent.pictures and not can_take_pictures():
        advice.append("Pictures are taken only under X11, so there will be none on this desktop.")
    return list(dict.fromkeys(advice))


def _check_field(study: Study, plan: FieldPlan, now: float) -> list[str]:
    today = plan.day_of(now)
    if plan.last_day and plan.last_day < today:
        raise study.refuse("this day has passed, so nobody could join", "field", "last_day")
    # Whoever joins later in the week may still get a day that someone joining today would not.
    if not any(plan.has_day_to_record(today + timedelta(later)) for later in range(7)):
        raise study.refuse(
            "none of these falls within the study's dates, so nothing would be recorded", "field", "weekdays"
        )
    for index, prompt in enumerate(plan.prompts):
        try:
            check_distinct(prompt.choices, "field", "prompts", index, "choices")
        except Mistake as mistake:
            raise study.refuse(str(mistake), *mistake.place) from None
    return [f"The hours cross midnight: it records {plan.hours_in_words}."] * plan.is_overnight


def _unlisted_site(protocol: Protocol, text: str) -> str:
    """The site of a web address that the study would not record; empty for any other text."""
    site = privacy.site_named(text) if _ADDRESS.fullmatch(text) else ""
    return site if site and not privacy.Consent(Policy(sites=protocol.sites)).allows_site(site) else ""


def _check_task(study: Study, condition: Condition, task: Task, library: Library) -> None:
    place = ("tasks", [each.name for each in study.protocol.tasks].index(task.name))
    if condition.walkthrough and not (task.practice or task.behaviour or task.label in library.goals):
        raise study.refuse(f"the model has no goal “{task.label}”, so “{condition.name}” has no walk-through", *place)
    unlisted = [_unlisted_site(study.protocol, page) for page in task.success_page]
    if unlisted and all(unlisted) and not task.success:
        raise study.refuse(f"“{unlisted[0]}” is not among the sites, so nobody could succeed", *place, "success_page")
    if check := task.success_file:
        if not task.start:
            raise study.refuse("a file is checked in the fresh materials that a start opens; add one", *place)
        original = (condition.materials or MATERIALS_FOLDER) + check.path.removeprefix(MATERIALS_FOLDER)
        is_right = is_file_right(check.model_copy(update={"path": original}), study.folder, study.folder)
        if is_right and ends_by_itself(task) and not (task.success or task.success_page):
            raise study.refuse(f"{original} passes this check as it is, so everyone would succeed at once", *place)


def _advice_on(study: Study, condition: Condition, task: Task, library: Library) -> Iterator[str]:
    protocol = study.protocol
    if task.start and not can_start(task.start, study.folder):
        yield f"“{task.name}” starts {task.start[0]}, which is not on this machine."
    for site in filter(None, (_unlisted_site(protocol, text) for text in (*task.start, *task.success_page))):
        yield f"“{task.name}” uses {site}, which is not among the sites, so nothing is recorded there."
    is_judged_by_action = task.success and not (task.success_page or task.question or task.success_file)
    if is_judged_by_action and task.shortest_path:
        ends = [is_success_action(task, [step]) for step in task.shortest_path]
        if not ends[-1]:
            yield f"The shortest path of “{task.name}” does not end in its success action."
        elif any(ends[:-1]):
            yield f"“{task.name}” would end in success at step {ends.index(True) + 1} of its path, before the last."
    if not protocol.guidance or task.behaviour or task.practice:
        return
    if task.label not in library.goals:
        yield f"The model has no goal “{task.label}”, so no hint in “{task.name}” can count as right."
    elif condition.guidance and not condition.walkthrough:
        if not task.shortest_path:
            yield f"“{task.name}” has no shortest path, so it cannot be told whether “{condition.name}” gets a hint."
            return
        types = list(user_types(protocol))
        unhinted = [each for each in types if not gets_hint(task, library, protocol.guidance, each)]
        who = ", ".join(f"{name} = {value}" for each in unhinted for name, value in each.items())
        if unhinted:
            whom = "Nobody" if unhinted == types else f"Nobody with {who or 'no profile'}"
            yield (
                f"{whom} in “{condition.name}” would get a hint on the path of “{task.name}”. "
                "Lower the threshold, train on more people, or give this condition the walk-through."
            )
