"""A few of the suite's tasks, and pages that are hard to point in. The rest runs by `make bench`."""

import re

import pytest

from tests.desktop.suite.application import Application
from tests.desktop.suite.sight import Control
from tests.desktop.suite.steps import click, press, tick
from tests.desktop.suite.tasks import all_tasks
from tests.desktop.suite.trial import run_task

PAGE = """<!doctype html><title>Depot</title><style>button { margin: 6px; padding: 8px }</style>
<script>
const visit = sessionStorage.visit = Number(sessionStorage.visit ?? 0) + 1, isColleague = %s
const show = id => document.getElementById(id).hidden = false, finish = result => document.title = `Result: ${result}`
const answer = name => document.querySelector(`[name=${name}]:checked`)?.value
</script>
<button onclick="show('stock')">Depot</button><button id=stock hidden onclick="show('work')">Stock</button>
<button>Drivers</button><div id=work hidden>%s</div>"""
OPENING = [click(Control("Depot", "button")), click("Stock")]


class Depot(Application):
    name = bus_name = "Chromium"
    sites, landmark, body = ("depot.test",), "Drivers", ""

    def launch(self):
        page = PAGE % (str(self.is_colleague).lower(), self.body)
        return self.desktop.start_chromium(self.desktop.serve({"index.html": page}, host="depot.test"))

    def ends_with(self, result):
        return lambda: any(window.name.startswith(f"Result: {result} ") for window in self.sight.windows())


def reload(app):
    return [press("F5")]


class Twins(Depot):
    body = "".join(
        f"<fieldset><legend>{question}</legend><label><input type=radio name={name} value=yes> Yes</label>"
        f"<label><input type=radio name={name} value=no> No</label></fieldset>"
        for name, question in (("scrap", "Scrap damaged goods?"), ("recount", "Order a recount?"))
    )
    body += """<button onclick="finish(answer('scrap') + ',' + answer('recount'))">Apply</button>"""


class Counted(Depot):
    body = """<button id=late onclick="show('chase')"></button><button>Delivered</button>
    <button id=chase hidden onclick="finish('chased')">Chase all</button>
    <script>late.textContent = `Late (${isColleague ? 14 : 2 * visit + 1})`</script>"""


class Scrolled(Depot):
    body = """<div style="height: 200px; width: 380px; overflow: auto; border: 1px solid"><div id=above></div>
    <button onclick="show('sure')">Close the depot</button><div style="height: 50px"></div></div>
    <button id=sure hidden onclick="finish('closed')">I am sure</button>
    <script>above.style.height = isColleague ? "400px" : "10px"</script>"""


@Twins.task("Order a recount", *range(4), back=reload)
def second_of_two(app, _):
    return [*OPENING, tick(Control("Yes", inside="Order a recount?")), click("Apply")], app.ends_with("undefined,yes")


@Counted.task("Chase late deliveries", *range(4), back=reload)
def count_in_label(app, _):
    return [*OPENING, click(re.compile(r"^Late \(")), click("Chase all")], app.ends_with("chased")


@Scrolled.task("Close a depot", *range(4), back=reload)
def out_of_view(app, _):
    return [*OPENING, click("Close the depot"), click("I am sure")], app.ends_with("closed")


QUICK = [all_tasks()[name] for name in ("mousepad-indent-with-spaces", "mousepad-replace-word")]


@pytest.mark.parametrize("task", [*Twins.tasks, *Counted.tasks, *Scrolled.tasks, *QUICK], ids=lambda task: task.name)
def test_a_colleague_finishes_by_the_hints_alone(task, tmp_path):
    result = run_task(task, tmp_path, examples=2)
    traces = "\n".join(path.read_text() for path in sorted(tmp_path.glob("*ing.txt"), reverse=True))
    assert (result.problem, result.wrong_rings, result.ringed) == ("", 0, result.pointer_steps), traces
