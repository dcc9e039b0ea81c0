"""The attributes that profiles have, and the people who have them."""

from collections.abc import Mapping

from assistant.engine.assistant import Assistant
from assistant.engine.tasks import Edit
from db.queries.people import define_attribute, list_attributes, list_people, remove_attribute
from db.store import Store

Attributes = Mapping[str, tuple[str, ...]]
"""Each attribute's values; none means free text."""

STARTING_ATTRIBUTES = {
    "role": ("administration", "engineering", "finance", "management", "research", "sales", "student", "other"),
    "experience": ("beginner", "intermediate", "expert"),
}


def attributes_and_people(store: Store) -> tuple[Attributes, list[str]]:
    return list_attributes(store), list_people(store)


def first_attributes(store: Store) -> Attributes:
    """What the first run asks about."""
    return list_attributes(store) or STARTING_ATTRIBUTES


def give_first_profile(assistant: Assistant, attributes: Attributes, profile: Mapping[str, str]) -> None:
    for name, values in attributes.items():
        define_attribute(assistant.store, name, values)
    assistant.set_profile(profile)


def definition(name: str, lines: str) -> Edit:
    """`lines` holds one value a line."""
    values = [line.strip() for line in lines.splitlines() if line.strip()]
    return Edit(lambda store: define_attribute(store, name.strip(), values), outdates_model=False)


def removal(name: str) -> Edit:
    return Edit(lambda store: remove_attribute(store, name), deletes=True)
