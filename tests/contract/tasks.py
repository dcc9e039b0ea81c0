"""Takes a task's steps on a simulated desktop, as one person teaches them and another is guided."""


def take(desktop, heard, target, step, **manner):
    """The step's ring lies on the target, a click there is that step, and its clues were found to work."""
    ring, wanted = heard.locate(step), desktop.find(target).place
    assert ring and ring.holds(*wanted.middle), f"{step}: {heard.location(step)}"
    desktop.click(target, **manner)
    event = heard.wait_for(step)
    assert event.clues is None or event.clues.is_findable
    return event


def take_all(desktop, heard, steps):
    """`steps` gives each target's step. Returns the names of those that are stored readable."""
    events = [take(desktop, heard, target, step) for target, step in steps.items()]
    return [event.action.name for event in events if not event.action.is_content]
