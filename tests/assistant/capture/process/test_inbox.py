from assistant.capture.events import Policy
from assistant.capture.process.inbox import Inbox
from assistant.capture.signals import Key, Moved


def drained(inbox):
    return list(iter(lambda: inbox.take(0), None))


def test_a_full_inbox_counts_what_it_drops_but_never_drops_a_policy():
    inbox = Inbox(capacity=3)
    keys = [Key(second, "a") for second in range(5)]
    for item in (*keys, Policy()):
        inbox.post(item)
    assert (drained(inbox), inbox.dropped) == ([*keys[:3], Policy()], 2)


def test_a_moving_mouse_takes_one_place_and_its_latest_point_is_kept():
    inbox = Inbox()
    for step in range(1000):
        inbox.post(Moved(1 + step / 125, step, 0))
    assert (len(drained(inbox)), inbox.pointer.x) == (1, 999)
