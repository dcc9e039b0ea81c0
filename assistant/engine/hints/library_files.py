"""Opens a home's model and guides, again whenever they change, without holding up the thread that asks."""

from collections.abc import Callable
from functools import partial

from assistant.engine.hints.library import Approved, Library
from assistant.engine.learning.background_file import load_background
from assistant.engine.procedures.stored import stored_procedures
from assistant.engine.settings_file import WatchedFile
from assistant.errors import EXPECTED_ERRORS, explain
from assistant.home import Home
from assistant.jobs import Post, start_thread
from db.queries.goals import list_goals, read_wordings
from db.queries.procedures import read_procedure_picture
from db.store import Store
from trainer.runtime.episodes import Profile


class LibraryFiles:
    def __init__(self, home: Home, store: Store, post: Post) -> None:
        self._home, self._store, self._post = home, store, post
        self._learned = [WatchedFile(home.model), WatchedFile(home.background)]
        self._awaited: object | None = None

    @property
    def is_opening(self) -> bool:
        return self._awaited is not None

    def model_has_changed(self) -> bool:
        return True in [file.has_changed() for file in self._learned]

    def open_now(self, profile: Profile) -> Library:
        self.cancel()
        self.model_has_changed()
        try:
            return self._open(profile)
        except Exception as error:
            return Library.failed(self._store.key, explain(error))

    def open_later(self, profile: Profile, use: Callable[[Library], None]) -> None:
        """Only the latest request is answered."""
        self.model_has_changed()
        self._awaited = request = object()

        def deliver(library: Library) -> None:
            if self._awaited is request:
                self._awaited = None
                use(library)

        def fail(problem: str) -> None:
            deliver(Library.failed(self._store.key, problem))

        start_thread(lambda: self._open(profile), self._post, deliver, fail)

    def cancel(self) -> None:
        self._awaited = None

    def _open(self, profile: Profile) -> Library:
        home, store = self._home, self._store
        own = [home.model] if home.model.exists() else []
        read_picture = partial(read_procedure_picture, store)
        approved = {task: Approved(procedure, read_picture) for task, procedure in stored_procedures(store).items()}
        library = Library.open(store.key, [*own, *home.guide_files], read_wordings(store), approved)
        if model := library.own_model:
            # Beside a store without examples, the model was trained elsewhere.
            taught = {goal.name for goal in list_goals(store)}
            library.withdrawn = model.goals.keys() - taught if taught else set()
        elif home.background.exists():
            try:
                library.background = load_background(home.background)
            except EXPECTED_ERRORS as error:
                library.problems.append(explain(error))
        library.predictor(profile)  # Building it takes as long as opening the files, and may fail too.
        return library
