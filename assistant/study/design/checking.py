"""Checks that need more than the protocol's text: its model, its programs and the store."""

from assistant.capture.naming.applications import why_not_recorded
from assistant.capture.pages.site_map import SiteMap
from assistant.errors import EXPECTED_ERRORS, explain
from assistant.study.design.allocation import task_orders
from assistant.study.design.steps import matches, step_key
from assistant.study.design.versions import check_against_frozen
from assistant.study.folder import Study
from assistant.study.session.launcher import can_start
from db.keys import is_token
from db.store import Store
from db.words import counted
from trainer.runtime.model import Model


def load_model(study: Study) -> Model | None:
    guidance = study.protocol.guidance
    try:
        return Model.load(study.folder / guidance.model) if guidance else None
    except EXPECTED_ERRORS as error:
        raise study.refuse(explain(error).rstrip("."), "guidance", "model") from None


def check_study(study: Study) -> list[str]:
    """Raise for what would stop a participant; return what merely deserves a second look."""
    protocol, model = study.protocol, load_model(study)
    for reason in filter(None, map(why_not_recorded, protocol.applications)):
        raise study.refuse(reason.rstrip("."), "applications")
    if protocol.site_map:
        SiteMap.load(str(study.folder / protocol.site_map))
    if Store.exists(study.store_path):
        with study.open_store() as store:
            check_against_frozen(study, store)
    advice = []
    for task in protocol.tasks:
        if task.start and not can_start(task.start, study.folder):
            advice.append(f"“{task.name}” starts {task.start[0]}, which is not on this machine.")
        if task.success and task.shortest_path:
            last = step_key(task.shortest_path[-1])
            if not any(matches(step_key(action), last) for action in task.success):
                advice.append(f"The shortest path of “{task.name}” does not end in its success action.")
        if model and not task.behaviour and not task.practice and task.label not in model.goals:
            advice.append(f"The model has no goal “{task.label}”, so no hint in “{task.name}” can count as right.")
    if model and (hidden := sum(map(is_token, model.vocabulary))):
        advice.append(f"The model has {counted(hidden, 'step')} whose name is hashed; no hint can point at those.")
    full_round = len(task_orders(protocol)) * len(protocol.conditions)
    if protocol.participants % full_round:
        advice.append(f"Task orders and conditions balance exactly only with a multiple of {full_round} participants.")
    return advice
