"""Looks into the team's folder now and then, on another thread: a network drive may take long to answer."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from assistant.home import Home
from assistant.jobs import Post, start_thread
from assistant.settings import Settings
from db.store import Store

if TYPE_CHECKING:
    from assistant.engine.guides.team import Offer, TeamNews

_EVERY_SECONDS = 30.0


class TeamWatch:
    """`changed` is called when there is news, with whether guides were added or removed."""

    def __init__(
        self, home: Home, store: Store, post: Post, clock: Callable[[], float], changed: Callable[[bool], None]
    ) -> None:
        self._home, self._store, self._post, self._clock, self._changed = home, store, post, clock, changed
        self.offers: Sequence[Offer] = ()
        """The folder's guides that are not in use."""
        self.problems: Sequence[str] = ()
        self.is_looking = False
        self._due = 0.0
        self._settings: Settings | None = None

    @property
    def asking(self) -> "list[Offer]":
        return [offer for offer in self.offers if offer.lacking]

    def look_soon(self) -> None:
        self._due = 0.0

    def tick(self, settings: Settings) -> None:
        if self.is_looking or (self._clock() < self._due and settings == self._settings):
            return
        self._due, self._settings = self._clock() + _EVERY_SECONDS, settings
        if not self._home.team.exists():
            self._hear((), (), False)
            return

        def look() -> "TeamNews":
            from assistant.engine.guides.team import follow_team

            return follow_team(self._home, self._store, settings)

        self.is_looking = True
        start_thread(look, self._post, lambda news: self._hear(*news), lambda why: self._hear((), [why], False))

    def _hear(self, offers: "Sequence[Offer]", problems: Sequence[str], has_new_guides: bool) -> None:
        is_news = has_new_guides or (list(offers), list(problems)) != (list(self.offers), list(self.problems))
        self.offers, self.problems, self.is_looking = offers, problems, False
        if is_news:
            self._changed(has_new_guides)
