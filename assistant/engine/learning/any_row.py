"""The rule for "any row": when a row, link or entry is the record at hand, and when it is the choice that matters.

Training, guides, routines, the overlay and `foretask predict` all use it. "Any row" is an action whose name, or whose
chosen entry, is ANY_NAME. It stands for the controls of one role in one list, used with one gesture.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

from assistant.capture.actions import ANY_NAME, Action, Role

_LEAST_USES = 3
_USER_TYPE_SHARE = 0.25
"""Of a goal's examples: a choice that is made this often is one user type's own."""
_RECORD_SHARE = 0.75
_HISTORY_SHARE = 0.02
"""Of a list's uses in history: a row that is used this often is a place to go, and not the day's record."""
_CHOSEN_ROLES = frozenset({Role.ROW, Role.CELL, Role.CHOICE, Role.OPTION})
_NUMBER_FILE_OR_ADDRESS = re.compile(r"\d|\w[.@]\w")
_parsed = lru_cache(maxsize=4096)(Action.parse)


def forms_of(action: Action) -> list[Action]:
    """What this action is an instance of, the narrowest first: itself, then "any row" at either end."""
    forms = [action, *filter(None, [replace(action, is_content=True).family])]
    if action.onto:
        forms += [replace(form, onto=replace(action.onto, name=ANY_NAME)) for form in forms]
    return forms


def known_form(labels: Sequence[str], *vocabularies: Collection[str]) -> str:
    """How models know an action with these forms: the first that the tasks hold, else that their history holds."""
    return next((label for known in vocabularies for label in labels if label in known), labels[0])


def chosen_family(label: str) -> str | None:
    """The family of a row, cell or entry, told from its name alone, as it must be in an imported file."""
    action = _parsed(label)
    if action and action.role in _CHOSEN_ROLES and (action.value or action.role in (Role.ROW, Role.CELL)):
        return forms_of(action)[1].canonical if ANY_NAME not in (action.name, action.value) else None
    return None


def fold_examples(
    examples: Sequence[Sequence[str]], families: Mapping[str, str], is_record: Callable[[str], bool]
) -> list[list[str]]:
    """One goal's examples, step for step, with the record at hand replaced by its family and slips put right.

    The two ends of a drag are judged apart, each with the other members of its own list.
    """
    drags = {label: action for label in set().union(*examples) if (action := _parsed(label)) and action.onto}
    ends = {label: (replace(drag, onto=None), drag.onto) for label, drag in drags.items() if drag.onto}
    parts = {label: [end.canonical for end in both] for label, both in ends.items()}
    own = {end.canonical: forms[1].canonical for both in ends.values() for end in both if (forms := forms_of(end))[1:]}
    split = [[part for label in example for part in parts.get(label, [label])] for example in examples]
    # The click with which a drag begins is its own action, and tells whether that is a record.
    clicks = {source.canonical: source.control.canonical for source, _ in ends.values()}
    folded = _fold(split, {**families, **own} if own else families, lambda label: is_record(clicks.get(label, label)))
    return [
        [_joined_drag(next(rest), next(rest)) if label in parts else next(rest) for label in example]
        for example, rest in zip(examples, map(iter, folded), strict=True)
    ]


def _joined_drag(source: str, onto: str) -> str:
    drag = _parsed(source)
    return replace(drag, onto=_parsed(onto)).canonical if drag else source


def _fold(
    examples: Sequence[Sequence[str]], families: Mapping[str, str], is_record: Callable[[str], bool]
) -> list[list[str]]:
    """In each list, a member stays if most examples that use the list agree on it. If most of them also use some other
    member, those are records and become "any row". A member that one example chose in place of the usual is a slip.
    """
    members: dict[str, dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
    for number, example in enumerate(examples):
        for label in dict.fromkeys(example):
            if label in families:
                members[families[label]][number].append(label)
    incidental = {label for example in examples for label in _incidental(example, families, is_record)}
    changes: list[dict[str, str]] = [{} for _ in examples]
    for family, used in members.items():
        uses = Counter(label for labels in used.values() for label in labels)
        agreed = [label for label, count in uses.most_common() if _is_agreed(count, len(used), label in incidental)]
        others = {number: [label for label in labels if label not in agreed] for number, labels in used.items()}
        if 2 * sum(map(bool, others.values())) > len(used):
            for number, labels in others.items():
                changes[number] |= dict.fromkeys(labels, family)
        for label in agreed:
            if 2 * uses[label] > len(used) and chosen_family(label):
                usual = next(labels for labels in used.values() if label in labels)
                for number, labels in used.items():
                    instead = labels[usual.index(label)] if len(labels) == len(usual) else label
                    if label not in labels and uses[instead] == 1:
                        changes[number][instead] = label
    return [[change.get(label, label) for label in example] for example, change in zip(examples, changes, strict=True)]


def recurring_members(labels: Iterable[str], families: Mapping[str, str]) -> set[str]:
    """The members that stay themselves in unlabelled history, where there are no examples to agree."""
    uses = Counter(label for label in labels if label in families)
    family_uses: Counter[str] = Counter()
    for label, count in uses.items():
        family_uses[families[label]] += count
    return {
        label
        for label, count in uses.items()
        if count >= max(_LEAST_USES, _HISTORY_SHARE * family_uses[families[label]])
    }


def _is_agreed(uses: int, examples: int, is_incidental: bool) -> bool:
    if is_incidental:
        return uses >= max(2, _RECORD_SHARE * examples)
    return 2 * uses > examples or uses >= max(_LEAST_USES, _USER_TYPE_SHARE * examples)


def _incidental(example: Sequence[str], families: Mapping[str, str], is_record: Callable[[str], bool]) -> list[str]:
    """The records that are probably just at hand: the one that the task works on, and any with a number or address.

    It works on the first row that is used, or on the first link that comes after a search or another record's link. Any
    other with a plain name, such as the link "Users" or the folder "Archive", is more often where the task leads.
    """
    names, subject, has_searched = {}, None, False
    for label in example:
        action = _parsed(label)
        is_member = label in families and is_record(label)
        if is_member:
            names[label] = (action.value or action.name) if action else label
            if subject is None and (has_searched or not (action and action.role is Role.LINK)):
                subject = names[label]
        has_searched |= is_member or bool(action and action.role is Role.TYPING)
    return [label for label, name in names.items() if name == subject or _NUMBER_FILE_OR_ADDRESS.search(name)]
