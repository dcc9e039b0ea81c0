"""How an approved procedure overrules a task's examples, and the ways that are learned from them."""

from collections.abc import Hashable, Mapping, Sequence
from difflib import SequenceMatcher

from assistant.engine.hints.step import Step
from assistant.engine.procedures.procedure import Procedure


def likeness(one: Sequence[Hashable], other: Sequence[Hashable]) -> float:
    """Twice the matching elements over all elements: from 0 to 1."""
    return SequenceMatcher(None, one, other, autojunk=False).ratio()


def mend_examples(
    procedure: Procedure, examples: Sequence[Sequence[str]], families: Mapping[str, str]
) -> list[list[str]]:
    """The examples without deleted steps and with the author's choice of records. The nearest becomes the procedure."""
    approved = procedure.as_asked().labels
    if not approved:
        return [list(example) for example in examples]
    known, deleted = set(approved), set(procedure.deleted) - set(approved)
    fixed = {step.any_label: step.label for step in procedure.steps if step.record and not step.is_any_record}

    def mended(label: str) -> str:
        forms = (label, families.get(label), fixed.get(label))
        return next((form for form in forms if form in known), None) or label

    rows = [tuple(mended(label) for label in example if label not in deleted) for example in examples]
    shown = set().union(*rows)
    added = [label not in shown for label in approved]
    woven = {
        row: [approved[at] if is_approved else row[at] for is_approved, at in _weave(approved, added, row)] or approved
        for row in dict.fromkeys(rows)
    }
    result = [woven[row] for row in rows]
    result[result.index(max(woven.values(), key=lambda row: likeness(row, approved)))] = approved
    return result


def mend_way(approved: Sequence[Step], way: Sequence[Step]) -> tuple[Step, ...]:
    """Another way, with the author's version of each step that the two share, and with the manual steps."""
    tokens, other = [step.token for step in approved], [step.token for step in way]
    places = _weave(tokens, [step.is_manual for step in approved], other)
    return tuple(approved[at] if is_approved else way[at] for is_approved, at in places)


def _weave(approved: Sequence[str], added: Sequence[bool], other: Sequence[str]) -> list[tuple[bool, int]]:
    """The other sequence with the author's additions, as indices: into `approved` if marked true, else into `other`.

    One that has no step of its own takes the approved order. Otherwise an addition goes before the step that it
    precedes in the procedure, and is left out with that step unless it begins or ends the task.
    """
    unused = list(range(len(approved)))
    places = []
    for at, name in enumerate(other):
        same = next((own for own in unused if approved[own] == name), None)
        if same is None:
            places.append((False, at))
            continue
        start = same
        while start and added[start - 1]:
            start -= 1
        places += [(True, own) for own in range(start, same + 1)]
        unused = [own for own in unused if not start <= own <= same]
    if set(other) <= set(approved):
        return [(True, own) for own in range(len(approved)) if added[own] or own not in unused]
    opening = [(True, own) for own in unused if all(added[: own + 1])]
    return [*opening, *places, *((True, own) for own in unused if all(added[own:]))]
