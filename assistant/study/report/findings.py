"""The section that opens the report: what to fix, worst first."""

import math
from collections.abc import Mapping, Sequence
from statistics import median

from assistant.study.analysis import measures
from assistant.study.analysis.findings import Count, Finding, findings
from assistant.study.analysis.paths import Basis
from assistant.study.analysis.results import Results
from assistant.study.analysis.visits import Trouble, visits
from assistant.study.report.cells import Row, places, rate_cell, step_names, with_interval
from db.keys import is_token
from db.words import counted
from trainer.report.page import Block, Bullets, Cell, Details, Fact, Facts, Heading, Note, Paragraph, Table

_MOST_TOLD = 5
_UNFOLDED, _MOST_LISTED = 20, 100
_MOST_INSTEAD = 3


def ranked(results: Results) -> list[Block]:
    seen = visits(results)
    if not seen:
        return []
    found = findings(results, seen)
    claimed = [each for each in found if each.is_claimed]
    doubtful = [each for each in found if not each.is_claimed]
    labels = (
        label for each in found for label in (each.place.after, each.place.due, *dict(each.instead() + each.repeated()))
    )
    names = step_names(filter(None, labels))
    looked_at = counted(len({visit.place for visit in seen}), "place")
    if claimed:
        opening = (
            f"At {len(claimed):,} of the {looked_at} that people came to, more of them had trouble than chance "
            "explains. They are ranked by the people affected, counting twice those who then failed. "
            "Intervals are 95%."
        )
    else:
        opening = (
            f"At none of the {looked_at} that people came to did more of them have trouble than chance explains. "
            "That does not show that there is nothing to fix: a small study finds only large problems."
        )
    blocks: list[Block] = [Paragraph(opening)]
    if any(route.basis is Basis.EVERYONE and route.ways for route in results.routes.values()) and not results.protocol:
        blocks.append(
            Note("Where nothing says who succeeded, no ending counts as wrong, and a detour may have been needed.")
        )
    for rank, finding in enumerate(claimed[:_MOST_TOLD], start=1):
        blocks += _told(results, rank, finding, names)
    if rest := claimed[_MOST_TOLD:]:
        table = _table(rest, names, first_rank=_MOST_TOLD + 1)
        blocks.append(Details(counted(len(rest), "further finding"), [table], is_open=len(rest) <= _UNFOLDED))
    if any(map(is_token, names)):
        blocks.append(
            Note("Links, rows and other content are named only in a study whose consent has readable_content.")
        )
    if doubtful:
        title = f"Worth a look, but may be chance: {counted(len(doubtful), 'place')}"
        blocks.append(Details(title, [_table(doubtful, names)], is_open=not claimed and len(doubtful) <= _UNFOLDED))
    return blocks


def _told(results: Results, rank: int, finding: Finding, names: Mapping[str, str]) -> list[Block]:
    count, place, share = finding.count, finding.place, _share(finding.count)
    facts = [Fact("People affected", f"{count.affected:,}", f"of {count.people:,}: {share.text} {share.detail}")]
    if seconds := finding.lost(lambda visit: visit.seconds_lost):
        lost = _median(seconds)
        facts.append(Fact("Median time lost", f"{lost.text} s", lost.detail))
    if median(steps := finding.lost(lambda visit: visit.steps_lost)):
        lost = _median(steps)
        facts.append(Fact("Median steps lost", lost.text, lost.detail))
    if any(visit.attempt.has_verdict for visit in finding.troubled):
        facts.append(Fact("Then failed", f"{finding.failed:,}", f"of those {count.affected:,}"))
    lines = [f"The way goes on with “{names[place.due]}”."] if place.due else []
    for verb, done in (("Instead they chose", finding.instead()), ("They repeated", finding.repeated())):
        if done:
            lines.append(f"{verb} {_instead(done, names, _MOST_INSTEAD)}.")
    if len(finding.visits) > count.people:
        lines.append(f"It happened in {len(finding.troubled):,} of {counted(len(finding.visits), 'visit')}.")
    if len(results.conditions) > 1:
        counts = {name: finding.count_in(name) for name in results.conditions}
        lines.append(
            f"By condition: {', '.join(f'{_of(own)} in {name}' for name, own in counts.items() if own.people)}."
        )
    if results.traits:
        types = [
            f"Commoner where {each.attribute} is {each.value}: {_of(each.own)}, against {_of(each.others)} others."
            for each in finding.user_types(results.traits)
        ]
        lines += types or ["No user type stands out."]
    title = f"{rank}. {place.task}: people {_what(finding)} {_where(finding, names)}"
    return [Heading(title), Facts(facts), *([Bullets(lines)] if lines else [])]


def _table(found: Sequence[Finding], names: Mapping[str, str], first_rank: int = 0) -> Table:
    is_timed = any(each.lost(lambda visit: visit.seconds_lost) for each in found)
    rows: list[Row] = []
    for rank, finding in enumerate(found[:_MOST_LISTED], start=first_rank):
        lost = finding.lost(lambda visit: visit.seconds_lost if is_timed else visit.steps_lost)
        rows.append(
            [
                f"{rank}.\N{NO-BREAK SPACE}" * bool(first_rank) + finding.place.task,
                f"{_what(finding).capitalize()} {_where(finding, names)}",
                _instead((finding.instead() + finding.repeated())[:1], names, 1),
                _of(finding.count),
                _share(finding.count),
                _median(lost).text,
            ]
        )
    header = [
        "Task",
        "What happened",
        "Most often chose",
        "People",
        "Share",
        "Seconds lost" if is_timed else "Steps lost",
    ]
    caption = f"The first {_MOST_LISTED} of {len(found):,}." if len(found) > _MOST_LISTED else ""
    return Table(header, rows, caption, text_columns=3)


def _what(finding: Finding) -> str:
    is_judged = any(visit.attempt.has_verdict for visit in finding.troubled)
    kinds = ["took a detour" if kind is Trouble.WRONG_TURN and not is_judged else kind for kind in finding.troubles]
    return " or ".join(filter(None, [", ".join(kinds[:-1]), kinds[-1]]))


def _where(finding: Finding, names: Mapping[str, str]) -> str:
    place = finding.place
    if not place.after:
        return "at the start"
    word = "at" if finding.troubles[0] is Trouble.REPEATED and finding.repeated()[0][0] == place.after else "after"
    return f"{word} “{names[place.after]}”" + f" no. {place.occurrence}" * (place.occurrence > 1)


def _instead(steps: Sequence[tuple[str, int]], names: Mapping[str, str], most: int) -> str:
    told = ", ".join(f"“{names[step]}” ({people:,})" for step, people in steps[:most])
    return told + (f" and {counted(len(steps) - most, 'other step')}" if len(steps) > most else "")


def _of(count: Count) -> str:
    return f"{count.affected:,} of {count.people:,}"


def _share(count: Count) -> Cell:
    return rate_cell([1] * count.affected + [0] * (count.people - count.affected))


def _median(values: Sequence[float]) -> Cell:
    interval = measures.median(values)
    is_whole = all(math.isnan(each) or each.is_integer() for each in interval) or interval.value >= 10
    return with_interval(interval, places(0 if is_whole else 1))
