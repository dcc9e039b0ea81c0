"""The author goes through the review that opens on Finish, and approves it."""

import re

from tests.desktop.foretask import APP
from tests.desktop.suite.person import Person, is_on
from tests.desktop.suite.sight import Control, Node, Sight
from tests.desktop.suite.steps import click, press

_ANY = Control("Any record", "radio button")
_ALWAYS = Control(re.compile("^Always “"), "radio button")


def review(foretask, steps, example, most_edits, trace):
    """The one kind of edit is what the review asks of an author: whether a name is the record or part of the task."""
    foretask.review()
    sight = Sight(foretask.desktop, APP)
    author, edits = Person(foretask.desktop, sight), 0
    records = [each for step in steps for each in (step.target, step.second) if each and each.is_record and each.name]
    for number, item in enumerate(sight.read(author.see(Control("Steps", "list"))).children):
        trace(f"review: {item.name}  {sight.description(item)}")
        if edits == most_edits:
            continue
        author.do(press("Down" if number else "Home"))
        if always := sight.find(_ALWAYS):
            named = Node(always.ref, name=sight.description(always))
            is_record = named.name == example or any(named.is_named(each.name) for each in records)
            wanted = _ANY if is_record else _ALWAYS
            if not is_on(author.see(wanted)):
                author.do(click(wanted))
                author.click(sight.place(item).middle)
                edits += 1
                trace(f"    edit {edits}: {wanted}")
    foretask.approve()
