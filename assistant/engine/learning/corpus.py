"""Reads the store as episodes to learn from, with content that varies folded into "any row of this list"."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

from assistant.capture.actions import Action, Role
from db.queries.sequences import read_families, read_sequences
from db.store import Store
from trainer.runtime.episodes import Episode

_RECORD_ROLES = frozenset({Role.ROW, Role.CELL})


def load_corpus(store: Store, most_history: int | None = None, unfolded: Collection[str] = ()) -> list[Episode]:
    """`unfolded` holds the tokens of content that must stay itself, such as a guide's steps."""
    found = read_sequences(store, most_history=most_history)
    episodes = [Episode(each.person, each.goal, each.labels, each.profile) for each in found]
    families = families_of(store, episodes)
    if unfolded:
        families = {label: family for label, family in families.items() if store.key.token(label) not in unfolded}
    return fold_content(episodes, families)


def families_of(store: Store, episodes: Iterable[Episode]) -> dict[str, str]:
    """An exported file does not say what was content, so the name of an imported row or cell must tell."""
    labels = set().union(*(episode.actions for episode in episodes))
    records = {label: action for label in labels if (action := Action.parse(label)) and action.role in _RECORD_ROLES}
    named = {label: family for label, action in records.items() if (family := replace(action, is_content=True).family)}
    return {label: family.canonical for label, family in named.items()} | read_families(store)


def fold_content(episodes: list[Episode], families: Mapping[str, str]) -> list[Episode]:
    """Replace each piece of content by its family, unless some goal's examples agree on that very one."""
    if not families:
        return episodes
    examples = defaultdict(list)
    for episode in episodes:
        if episode.goal is not None:
            examples[episode.goal].append(episode.actions)
    stable = {label for shown in examples.values() for label in _agreed_content(shown, families)}
    folded = {label: family for label, family in families.items() if label not in stable}
    return [
        Episode(episode.user, episode.goal, [folded.get(label, label) for label in episode.actions], episode.profile)
        for episode in episodes
    ]


def _agreed_content(examples: list[Sequence[str]], families: Mapping[str, str]) -> list[str]:
    uses = Counter(label for actions in examples for label in set(actions) if label in families)

    def uses_needed(label: str) -> float:
        action = Action.parse(label)
        if action and action.role in _RECORD_ROLES:
            # A record is usually whichever one is at hand, so nearly all examples must insist on it.
            return max(2, 0.75 * len(examples))
        return min(2, len(examples))

    return [label for label, count in uses.items() if count >= uses_needed(label)]
