"""Trains a model on a store."""

import json
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from assistant.engine.guides.installed import installed_guides
from assistant.engine.learning.background_file import save_background
from assistant.engine.learning.corpus import corpus_of, load_corpus
from assistant.engine.learning.everyday import everyday_actions
from assistant.errors import UserError
from assistant.home import Home
from db.deletion.model_files import last_erasure, register_model
from db.files import write_text
from db.queries.goals import list_goals
from db.queries.sequences import read_sequences
from db.store import Store
from trainer.fitting import Progress, fit
from trainer.runtime.model import Model
from trainer.streams import fit_background

RECENT_HISTORY = 100_000
"""Events. More than the stream model takes, because not every event is an action."""


def train_store(
    store: Store, out: Path, progress: Progress, most_history: int | None = None, **fit_options: Any
) -> Model:
    """Fit and save. The file at `out` is replaced only once the new model is whole."""
    progress(0.0, "Reading the store")
    erasure = last_erasure(store)
    episodes, clues, _, renames = corpus_of(store, read_sequences(store, most_history=most_history))
    model = fit(episodes, progress=progress, everyday=everyday_actions(episodes), **fit_options)
    if clues:
        model = model.with_notes(clues=clues, renames=renames)
    register_model(store, out, {episode.user for episode in episodes}, erasure, model.save)
    return model


def keep_options(home: Home, options: Mapping[str, Any]) -> None:
    """The tray trains with these from now on. They are not in the model, which a deletion removes."""
    write_text(home.training_options, json.dumps(options))


def train_home(store: Store, home: Home, progress: Progress) -> None:
    """What the tray learns: its own tasks with the latest history or, if it has only guides, that history alone."""
    if list_goals(store):
        train_store(store, home.model, progress, RECENT_HISTORY, **_kept_options(home))
        home.background.unlink(missing_ok=True)
    else:
        progress(0.0, "Learning what your other work looks like")
        _train_background(store, home)


def _kept_options(home: Home) -> dict[str, Any]:
    if not home.training_options.exists():
        return {}
    try:
        return dict(json.loads(home.training_options.read_bytes()))
    except (TypeError, ValueError):
        raise UserError(f"{home.training_options} is damaged. Run “foretask train” to choose a method again.") from None


def _train_background(store: Store, home: Home) -> None:
    erasure, token = last_erasure(store), store.key.token
    models = [guide.model for guide in installed_guides(home)[0]]
    usual = [part.routes_for(())[0].actions for model in models for part in model.stream.goals.values()]
    steps = {token(label) for model in models for label in model.vocabulary}
    history = [
        replace(episode, actions=list(map(token, episode.actions)))
        for episode in load_corpus(store, RECENT_HISTORY, unfolded=steps)
    ]
    if history and usual:
        background = fit_background(history, {str(at): list(map(token, route)) for at, route in enumerate(usual)})
        people = {episode.user for episode in history}
        register_model(store, home.background, people, erasure, partial(save_background, background))
