"""A study's report: one HTML page, laid out after the Common Industry Format. It holds no participant's code."""

from collections.abc import Callable
from pathlib import Path

from assistant.study.analysis.results import Results, read_results
from assistant.study.report import conditions, overview, paths, people, performance, recording
from db.deletion.copies import note_export
from db.files import write_text
from db.queries.sequences import read_families
from db.store import Store
from trainer.report.page import Report, Section


def write_report(
    store: Store,
    out: Path,
    study: str | None = None,
    pilots: bool = False,
    progress: Callable[[float, str], None] = lambda fraction, text: None,
) -> Results:
    progress(0.0, "Reading the store")
    results = read_results(store, study, pilots)
    parts = {
        "Summary": overview.summary,
        "Participants": people.participants,
        "Success": performance.success,
        "Time": performance.time_on_task,
        "Steps and lostness": performance.steps,
        "Ratings": performance.ratings,
        "Conditions compared": conditions.compared,
        "Paths": paths.diagrams,
        "User types": lambda results: people.user_types(results, read_families(store)),
        "Hints": recording.hints,
        "Capture gaps": recording.gaps,
        "Method": overview.method,
    }
    sections = []
    for index, (title, part) in enumerate(parts.items(), start=1):
        progress(index / (len(parts) + 1), title)
        if blocks := part(results):
            sections.append(Section(title, blocks))
    write_text(out, Report(*overview.heading(results), sections).html())
    note_export(store, out, [member.person.code for member in results.members])
    return results
