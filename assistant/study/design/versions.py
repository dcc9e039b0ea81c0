"""Freezing a protocol at its first real participant, and amending it afterwards."""

from collections.abc import Iterator
from dataclasses import replace

from assistant.study.design.protocol import Protocol
from assistant.study.design.questionnaires import Item
from assistant.study.folder import Study, protocol_of
from db.queries.studies import StoredProtocol, StudyRecords, read_study, study_names
from db.store import Store


def frozen_versions(records: StudyRecords) -> list[StoredProtocol]:
    """Oldest first, once each, however many machines followed them."""
    frozen = [stored for stored in records.protocols.values() if stored.frozen_at is not None]
    # By amendments before time, because the clocks of two machines may disagree.
    frozen.sort(key=lambda stored: (version_number(stored), stored.frozen_at))
    first: dict[str, StoredProtocol] = {}
    for stored in frozen:
        first.setdefault(stored.digest, stored)
    return list(first.values())


def version_number(stored: StoredProtocol) -> int:
    return len(protocol_of(stored).amendments) + 1


def check_against_frozen(study: Study, store: Store) -> None:
    """Refuse a protocol that changed without an amendment, or in a way that no amendment can cover."""
    protocol = study.protocol
    versions = frozen_versions(read_study(store, protocol.name))
    if not versions:
        for name in study_names(store):
            if frozen_versions(read_study(store, name)):
                raise study.refuse(
                    f"{store.path} holds the study “{name}”. Keep that name, or give this study a folder of its own",
                    "name",
                )
        return
    if study.digest in {stored.digest for stored in versions if version_number(stored) == version_number(versions[-1])}:
        return
    latest = protocol_of(versions[-1])
    if protocol.seed != latest.seed:
        raise study.refuse(f"participants were allocated with seed {latest.seed}, so it cannot change", "seed")
    if _arms(protocol) != _arms(latest):
        raise study.refuse("participants were allocated to the conditions, so these cannot change", "conditions")
    asked = {name: form for stored in versions for name, form, _ in _answer_forms(protocol_of(stored))}
    for name, form, place in _answer_forms(protocol):
        if asked.get(name, form) != form:
            raise study.refuse(
                f"“{name}” was asked as {asked[name]}, and answers of two kinds cannot be pooled. Give it a new name",
                *place,
            )
    earlier = len(latest.amendments)
    if len(protocol.amendments) <= earlier or protocol.amendments[:earlier] != latest.amendments:
        raise study.refuse(
            "the protocol was frozen when a participant followed it, and it or a file that it names has changed since. "
            f'Undo the change, or make it version {earlier + 2} by adding "what changed and why" to the list of '
            "amendments, after those it had",
            "amendments",
        )


def _arms(protocol: Protocol) -> tuple[object, ...]:
    """A condition's start and materials may be mended."""
    return protocol.design, [(each.name, each.group, each.guidance, each.walkthrough) for each in protocol.conditions]


def _answer_forms(protocol: Protocol) -> Iterator[tuple[str, str, tuple[str | int, ...]]]:
    """Each question's name, what its answers are, and its place in the file. Reports pool answers by that name."""

    def form(item: Item) -> str:
        return "an open question" if item.is_open else f"a rating from 1 to {item.points}"

    for index, question in enumerate(protocol.questions):
        yield question.name, form(question.item), ("questions", index)
    for index, prompt in enumerate(protocol.field.prompts if protocol.field else ()):
        yield prompt.name, f"a {prompt.kind}" if prompt.options else form(prompt.item), ("field", "prompts", index)


def stored_protocol(study: Study, records: StudyRecords, freeze_at: float | None) -> StoredProtocol:
    """The record for a participant to point at; saving it freezes the protocol, unless `freeze_at` is None."""
    known = next((stored for stored in records.protocols.values() if stored.digest == study.digest), None)
    stored = known or StoredProtocol(study=study.protocol.name, digest=study.digest, text=study.text)
    return stored if stored.frozen_at is not None else replace(stored, frozen_at=freeze_at)
