import pytest

from assistant.capture.actions import Action, Role
from assistant.capture.events import Event, EventKind, Picture, Rect
from assistant.engine.recorder import Recorder
from db.deletion.erasure import erase_store
from db.deletion.events import delete_events
from db.deletion.forgetting import forget
from db.merging import merge_stores
from db.queries.goals import delete_example, delete_goal, trim_example
from db.queries.pictures import example_pictures, recording_pictures
from db.writer import Writer
from tests.db.helpers import NOON


def teach(store, keep=True):
    with Writer(store, "me") as writer:
        recorder = Recorder(writer)
        recorder.record(Picture(NOON - 1, b"pixels of nothing"))
        recorder.begin_episode()
        for number, app in enumerate(("Mail", "Mail", "Files")):
            recorder.record(Event(NOON + number, EventKind.CLICK, Action(app, Role.BUTTON, f"Step {number}")))
            recorder.record(Picture(NOON + number, b"pixels of step %d" % number * 2000, Rect(number, 2, 3, 4)))
        return writer.recording, recorder.end_episode("Send") if keep else recorder.discard_episode()


def on_disk(store):
    stored = b"".join(path.read_bytes() for path in store.path.parent.rglob("*") if path.is_file())
    return [number for number in range(3) if b"pixels of step %d" % number in stored]


def test_a_discarded_example_leaves_no_picture(store):
    teach(store, keep=False)
    assert on_disk(store) == []


@pytest.mark.parametrize(
    ("deletion", "left"),
    [
        (lambda store, _: forget(store, "me"), []),
        (lambda store, _: erase_store(store), []),
        (lambda store, _: delete_goal(store, "Send"), []),
        (delete_example, []),
        (lambda store, example: trim_example(store, example, 1, 2), [1, 2]),
        (lambda store, _: delete_events(store, app="Mail"), [2]),
        (lambda store, _: delete_events(store, start=NOON + 1), [0]),
    ],
)
def test_pictures_go_with_their_events_from_the_store_and_its_backups(store, deletion, left):
    _, example = teach(store)
    store.backups.make()
    assert on_disk(store) == [0, 1, 2]
    deletion(store, example)
    assert on_disk(store) == list(example_pictures(store, example)) == left


def test_a_merge_brings_pictures_but_does_not_bring_deleted_ones_back(store, new_store):
    other = new_store("other")
    recording, example = teach(other)
    merge_stores(store, [other.path])
    assert recording_pictures(store, recording)[1] == (b"pixels of step 1" * 2000, (1, 2, 3, 4))
    delete_events(store, app="Files")
    merge_stores(store, [other.path])
    assert list(example_pictures(store, example)) == [0, 1]
