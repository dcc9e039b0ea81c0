"""A study's report: what to fix, then the sections of the Common Industry Format. It holds no participant's code."""

from collections.abc import Callable
from pathlib import Path

from assistant.study.analysis.results import EpisodeOptions, Results, read_results
from assistant.study.report import conditions, findings, overview, paths, people, performance, ratings, recording
from assistant.study.report.cells import CUT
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
    options: EpisodeOptions | None = None,
) -> Results:
    progress(0.0, "Reading the store")
    results = read_results(store, study, pilots, options)
    parts = {
        "Findings": findings.ranked,
        "Summary": overview.summary,
        "Participants": people.participants,
        "Success": performance.success,
        "Time": performance.time_on_task,
        "Steps and lostness": performance.steps,
        "Ratings": ratings.scores,
        "Open answers": ratings.open_answers,
        "Conditions compared": conditions.compared,
        "Paths": paths.by_task,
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
    footer = f"{CUT} The interval reaches past the end of its scale, and is cut there. Made by Foretask."
    write_text(out, Report(*overview.heading(results), sections, footer).html())
    note_export(store, out, [member.person.code for member in results.members])
    return results
