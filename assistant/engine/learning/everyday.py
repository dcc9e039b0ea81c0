"""Actions that all work is full of. Even with no history to show it, they hardly tell which task is under way."""

from collections.abc import Iterable

from assistant.capture.actions import Action, Role
from trainer.runtime.episodes import Episode

_SEARCH_ROLES = frozenset({Role.FIELD, Role.TYPING, Role.BUTTON})
_SEARCH_NAMES = frozenset(
    """search suche suchen recherche rechercher buscar búsqueda cerca ricerca pesquisar pesquisa zoeken szukaj hledat
    sök søk søg haku hae ara keresés поиск пошук 検索 搜索 搜尋 검색""".split()  # noqa: SIM905
)


def everyday_actions(episodes: Iterable[Episode]) -> set[str]:
    """The examples' actions that search. A menu is not among them: opened right after a step, it does tell."""
    labels = {label for episode in episodes if episode.goal for label in episode.actions}
    return {label for label in labels if (action := Action.parse(label)) and _is_search(action)}


def _is_search(action: Action) -> bool:
    return action.role in _SEARCH_ROLES and action.name.casefold().strip(" .…:") in _SEARCH_NAMES
