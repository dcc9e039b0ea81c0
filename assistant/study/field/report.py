"""A field study's report: use, tasks and routines, answers over time, and user types. It names no participant."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import date, timedelta
from functools import cached_property, partial
from pathlib import Path
from statistics import fmean, median
from typing import NamedTuple
from uuid import UUID

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from assistant.capture.actions import GETTING_ABOUT, Action
from assistant.engine.learning.routines import routines_among, suggested_name
from assistant.errors import UserError
from assistant.study.design.ethics import what_is_stored
from assistant.study.design.field_plan import SamplingPrompt
from assistant.study.design.questionnaires import SUS, Item, sus_score
from assistant.study.design.versions import frozen_versions
from assistant.study.field.sampling import BREAK_SECONDS
from assistant.study.field.status import read_totals
from assistant.study.folder import protocol_of
from assistant.study.report.cells import CUT, MOST_TASKS_DRAWN, Row, mean_cell, step_names
from assistant.study.report.people import types_among
from db.deletion.copies import note_export
from db.files import write_text
from db.keys import is_token
from db.queries.field import AskedPrompt, PromptOutcome
from db.queries.field_totals import read_action_use, read_stretches
from db.queries.sequences import read_families, read_sequences
from db.store import Store
from db.words import counted
from trainer.discovery import MOST_ACTIONS
from trainer.report.charts import INK, MUTED, PAPER, SERIES, Line, add_legend, chart, draw_lines, shortened
from trainer.report.page import (
    Block,
    Bullets,
    Cell,
    Details,
    Fact,
    Facts,
    Heading,
    Paragraph,
    Report,
    Section,
    Steps,
    Table,
    decimal,
    percent,
)
from trainer.runtime.episodes import Episode
from trainer.runtime.trees.describe import brief_steps

_MOST_COMMANDS = 25
_MOST_ROUTINES = 10
_MOST_VARIANTS = 3
_MOST_QUOTES = 500
_MOST_BARS = 12
_BAR_WIDTH = 0.7
_FEWEST_DAYS_DRAWN = 7
_OTHER = "Something else"
_EPOCH = date(1970, 1, 1)

_Answers = list[tuple[UUID, AskedPrompt]]


def write_field_report(
    store: Store, out: Path, study: str, progress: Callable[[float, str], None] = lambda *_: None
) -> None:
    progress(0.0, "Reading the store")
    data = _FieldData(store, study)
    parts = {
        "Summary": _summary,
        "Use by day": _use_by_day,
        "Applications and commands": _commands,
        "Tasks that people named": _named_tasks,
        "Routines": _routines,
        "Answers": _answers,
        "User types": _user_types,
        "Method": _method,
    }
    sections = []
    for index, (title, part) in enumerate(parts.items(), start=1):
        progress(index / (len(parts) + 1), title)
        if blocks := part(data):
            sections.append(Section(title, blocks))
    subtitle = f"A field study of {counted(len(data.members), 'participant')}"
    write_text(out, Report(study, subtitle, sections).html())
    note_export(store, out, data.codes)


class _FieldData:
    """Everyone from whom a package has come, but for those who were excluded."""

    def __init__(self, store: Store, study: str) -> None:
        self.store, self.totals = store, read_totals(store, study)
        self.members = {each.person_id: each for each in self.totals.joined if not each.is_excluded}
        if not self.members:
            raise UserError(f"No package of “{study}” has been collected yet. Use “foretask study collect”.")
        self.versions = [protocol_of(each) for each in frozen_versions(self.totals.records)]
        self.people = {person: self.totals.records.people[person] for person in self.members}
        self.codes = {person.code for person in self.people.values()}
        self.days = [each for each in self.totals.days if each.person in self.members]
        self.asked: dict[str, _Answers] = defaultdict(list)
        self._days_of_use: dict[UUID, list[int]] = defaultdict(list)
        for each in sorted(self.days):
            self._days_of_use[each.person].append(each.day)
        for person, prompt in self.totals.prompts:
            if person in self.members:
                self.asked[prompt.name].append((person, prompt))
        # People keep the version that they were invited under, so its choices count after an amendment too.
        prompts = [each for version in self.versions if version.field for each in version.field.prompts]
        self.prompts = {each.name: each for each in prompts}
        self.goals = {goal for each in prompts if each.kind == "goal" for goal in each.options}

    def study_day(self, person: UUID, day: int) -> int:
        """Only days on which something of theirs was recorded count, so that weekends leave no dips."""
        return max(bisect_right(self._days_of_use[person], day), 1)

    def answered(self, name: str) -> _Answers:
        return [(person, each) for person, each in self.asked[name] if each.outcome is PromptOutcome.ANSWERED]

    @cached_property
    def examples(self) -> list[tuple[Episode, tuple[UUID, int, int]]]:
        """Each labelled stretch that may be learned from, and where it is."""
        return [
            (
                Episode(each.person, each.goal, each.labels, each.profile),
                (each.recording, each.sequence_numbers[0], each.sequence_numbers[-1]),
            )
            for each in read_sequences(self.store, goals=self.goals)
            if each.goal and each.person in self.codes
        ]


def _summary(data: _FieldData) -> list[Block]:
    totals, clicks = data.totals, sum(each.clicks for each in data.days)
    outcomes = Counter(each.outcome for name in data.prompts for _, each in data.asked[name])
    unanswered = f"{outcomes[PromptOutcome.MISSED]:,} missed, {outcomes[PromptOutcome.DECLINED]:,} declined"
    unnamed = sum(each.unnamed_clicks for each in data.days) / clicks if clicks else None
    facts = [
        Fact("Participants", str(len(data.members)), totals.summary),
        Fact(
            "Hours of use",
            decimal(sum(each.minutes for each in data.days) / 60, 1),
            f"on {counted(len(data.days), 'person-day')}",
        ),
        Fact("Events", f"{sum(each.events for each in data.days):,}", f"{percent(unnamed)} of clicks unnamed"),
        Fact("Prompts answered", f"{outcomes[PromptOutcome.ANSWERED]:,} of {outcomes.total():,}", unanswered),
    ]
    blocks: list[Block] = [Facts(facts)]
    if len(groups := _by_condition(data)) > 1:
        minutes: Counter[UUID] = Counter()
        for each in data.days:
            minutes[each.person] += each.minutes
        rows: list[Row] = [
            [name, len(people), mean_cell([minutes[person] / 60 for person in people], 0, float("inf"))]
            for name, people in groups.items()
        ]
        blocks.append(Table(["Condition", "People", "Mean hours of use"], rows, "With 95% intervals."))
    return blocks


def _by_condition(data: _FieldData) -> dict[str, list[UUID]]:
    groups = defaultdict(list)
    for person, member in data.members.items():
        groups[member.condition].append(person)
    return dict(sorted(groups.items()))


def _use_by_day(data: _FieldData) -> list[Block]:
    by_day = defaultdict(list)
    for each in sorted(data.days, key=lambda each: each.day):
        by_day[each.day].append(each)
    if not by_day:
        return []
    dates = [_EPOCH + timedelta(day) for day in by_day]
    hours = [sum(each.minutes for each in days) / 60 for days in by_day.values()]

    def draw(axes: Axes) -> None:
        axes.bar(list(by_day), hours, _BAR_WIDTH)
        _day_axis(axes, list(by_day))
        axes.xaxis.set_major_formatter(lambda day, _: (_EPOCH + timedelta(round(day))).strftime("%a\n%d %b"))
        axes.set_ylabel("Hours of use, everyone")

    rows: list[Row] = [
        [f"{day:%a} {day}", len(days), decimal(total, 1), f"{sum(each.events for each in days):,}"]
        for day, total, days in zip(dates, hours, by_day.values(), strict=True)
    ]
    table = Table(["Day", "People", "Hours", "Events"], rows)
    return [chart(draw, "Hours of use on each day", height=2.6), Details("As a table", [table])]


def _day_axis(axes: Axes, days: Sequence[int]) -> None:
    """At least a week wide, so that a study's first day does not fill the page."""
    axes.set_xlim(days[0] - 0.6, max(days[-1], days[0] + _FEWEST_DAYS_DRAWN - 1) + 0.6)
    axes.xaxis.set_major_locator(MaxNLocator(15, integer=True, steps=[1, 2, 7, 10]))


def _commands(data: _FieldData) -> list[Block]:
    families = read_families(data.store)
    apps: dict[str, Counter[UUID]] = defaultdict(Counter)
    commands: dict[str, Counter[UUID]] = defaultdict(Counter)
    for use in read_action_use(data.store):
        if use.person in data.members:
            apps[use.app][use.person] += use.times
            commands[families.get(use.label, use.label)][use.person] += use.times
    total = sum(each.total() for each in apps.values())

    def rows(counts: Mapping[str, Counter[UUID]], names: Mapping[str, str]) -> list[Row]:
        return [
            [
                names.get(name, name),
                len(by),
                f"{by.total():,}",
                Cell(percent(by.total() / total, 1), shade=by.total() / total),
            ]
            for name, by in _most_used(counts, _MOST_COMMANDS)
        ]

    named = {label: by for label, by in commands.items() if _is_command(label)}
    hashed = sum(by.total() for label, by in commands.items() if is_token(label))
    caption = "The most used commands. Opening a menu, scrolling and changing windows are left out"
    caption += (
        f", as are the {percent(hashed / total)} of actions on content, whose names are hashed." if hashed else "."
    )
    columns = ["People", "Actions", "Share"]
    blocks: list[Block] = [Table(["Application", *columns], rows(apps, {}))] if total else []
    if named:
        names = step_names(named)
        bars = [(names[label], by.total()) for label, by in _most_used(named, _MOST_BARS)]
        blocks += [
            chart(partial(_draw_ranking, bars), "The most used commands", caption, height=0.4 + 0.27 * len(bars)),
            Details("Commands as a table", [Table(["Command", *columns], rows(named, names))]),
        ]
    return blocks


def _most_used(counts: Mapping[str, Counter[UUID]], most: int) -> list[tuple[str, Counter[UUID]]]:
    return sorted(counts.items(), key=lambda each: (-each[1].total(), each[0]))[:most]


def _draw_ranking(bars: Sequence[tuple[str, int]], axes: Axes) -> None:
    drawn = axes.barh(range(len(bars)), [times for _, times in bars], _BAR_WIDTH)
    axes.bar_label(drawn, [f"{times:,}" for _, times in bars], padding=4, color=MUTED)
    axes.set_yticks(range(len(bars)), [shortened(name, 56) for name, _ in bars], color=INK)
    axes.set_ylim(len(bars) - 0.5, -0.5)
    axes.tick_params(length=0)
    axes.xaxis.set_visible(False)
    axes.spines["bottom"].set_visible(False)
    axes.grid(False)


def _is_command(label: str) -> bool:
    return (action := Action.parse(label)) is not None and action.role not in GETTING_ABOUT


class _Recurring(NamedTuple):
    name: str
    people: int
    stretches: Sequence[tuple[UUID, int, int]]


def _costs_and_variants(data: _FieldData, noun: str, found: Sequence[_Recurring], caption: str) -> list[Block]:
    costs: list[Row] = []
    ways: list[tuple[str, list[Steps]]] = []
    for name, people, stretches in found:
        done = read_stretches(data.store, stretches, BREAK_SECONDS["goal"])
        variants, seconds = Counter(labels for labels, _ in done), [length for _, length in done]
        shown = variants.most_common(_MOST_VARIANTS)
        names = step_names({label for labels, _ in shown for label in labels})
        paths = [Steps(brief_steps([names[label] for label in labels]), f"{times:,}×") for labels, times in shown]
        ways.append((name, paths))
        times = [decimal(median(seconds), 1), decimal(sum(seconds) / 60, 1)]
        costs.append([name, people, f"{len(done):,}", len(variants), *times])
    header = [noun, "People", "Times", "Variants", "Median seconds", "Minutes in all"]
    return [Table(header, costs, caption), Table([noun, "Commonest variants"], ways, text_columns=2)] if found else []


def _named_tasks(data: _FieldData) -> list[Block]:
    by_goal = defaultdict(list)
    for episode, stretch in data.examples:
        by_goal[str(episode.goal)].append((episode.user, stretch))
    found = [
        _Recurring(goal, len({user for user, _ in own}), [stretch for _, stretch in own])
        for goal, own in sorted(by_goal.items(), key=lambda each: -len(each[1]))
    ]
    caption = "The stretches that people labelled when asked, which are a sample of their work."
    return _costs_and_variants(data, "Task", found, caption)


def _routines(data: _FieldData) -> list[Block]:
    # Only so many actions are searched, and everyone must have their share of them.
    learners = sorted(person.code for person in data.people.values() if person.may_train)
    share = MOST_ACTIONS // max(len(learners), 1)
    sequences = [each for code in learners for each in read_sequences(data.store, code, most_history=share)]
    routines = routines_among(data.store, sequences, includes_known=True)[:_MOST_ROUTINES]
    if not routines:
        return [Paragraph("No sequence of commands recurred often enough to count as a routine.")]
    found: list[_Recurring] = []
    for each in routines:
        found.append(_Recurring(suggested_name(each, {other.name for other in found}), each.people, each.occurrences))
    caption = "Sequences that recur in the unlabelled work, named after their end. Pauses over a minute do not count."
    events = (sum(each.events for each in data.days if each.person == person) for person in data.members)
    caption += f" Only about the latest {share:,} events of each person were searched." * (max(events) > share)
    return _costs_and_variants(data, "Routine", found, caption)


def _answers(data: _FieldData) -> list[Block]:
    blocks: list[Block] = []
    for prompt in data.prompts.values():
        outcomes = Counter(each.outcome for _, each in data.asked[prompt.name])
        counts = ", ".join(f"{outcomes[outcome]:,} {outcome}" for outcome in reversed(PromptOutcome))
        blocks += [Heading(prompt.item.text), Paragraph(f"{counts}."), *_prompt_answers(data, prompt)]
    items = {item.name: item for version in data.versions for item in version.field_closing_items}
    if ratings := [item for item in items.values() if not item.is_open and data.answered(item.name)]:
        blocks += [Heading("Closing questions"), _ratings_table(data, ratings)]
    for item in (item for item in items.values() if item.is_open and data.answered(item.name)):
        blocks += [Heading(item.text), _quotes([each.text for _, each in data.answered(item.name) if each.text])]
    return blocks


def _day_of(data: _FieldData, person: UUID, prompt: AskedPrompt) -> int:
    return data.study_day(person, int((prompt.time + 60 * prompt.utc_offset) // 86_400))


def _prompt_answers(data: _FieldData, prompt: SamplingPrompt) -> list[Block]:
    if not (answers := data.answered(prompt.name)):
        return []
    if prompt.kind == "open":
        return [_quotes([f"Day {_day_of(data, person, each)}: {each.text}" for person, each in answers if each.text])]
    by_day: dict[int, _Answers] = defaultdict(list)
    for person, each in answers:
        by_day[_day_of(data, person, each)].append((person, each))
    by_day = dict(sorted(by_day.items()))
    if prompt.kind == "rating":
        draw_answers, table = partial(_draw_ratings, data, prompt, by_day), _ratings_table(data, [prompt.item])
    else:
        chosen = Counter(each.text for _, each in answers)
        rows: list[Row] = [
            [
                text or _OTHER,
                len({person for person, each in answers if each.text == text}),
                times,
                Cell(percent(times / len(answers)), shade=times / len(answers)),
            ]
            for text, times in chosen.most_common()
        ]
        draw_answers = partial(_draw_choices, [text for text, _ in chosen.most_common()], by_day)
        table = Table(["Answer", "People", "Times", "Share"], rows)

    def draw(axes: Axes) -> None:
        draw_answers(axes)
        _day_axis(axes, [1, *by_day])
        axes.yaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
        axes.set_xlabel("Each person's day of use")

    return [chart(draw, f"Answers to “{prompt.item.text}” by day", height=2.8), table]


def _draw_ratings(data: _FieldData, prompt: SamplingPrompt, by_day: Mapping[int, _Answers], axes: Axes) -> None:
    lines = {}
    for name, people in _by_condition(data).items():
        means = {day: found for day, answers in by_day.items() if (found := _person_means(answers, people))}
        lines[name] = Line(list(means), list(map(fmean, means.values())))
    if len(lines) > 1:
        draw_lines(axes, lines)
    else:
        axes.plot(*lines.popitem()[1], marker="o", clip_on=False)
    axes.set(ylabel="Mean rating", ylim=(1, prompt.points))


def _draw_choices(texts: Sequence[str | None], by_day: Mapping[int, _Answers], axes: Axes) -> None:
    """Stacked. If there are more choices than colours, the rarest share the last."""
    stacks = {text: [text] for text in texts[: len(SERIES) - 1]}
    if rare := list(texts[len(SERIES) - 1 :]):
        stacks["Rarer answers" if rare[1:] else rare[0]] = rare
    below, handles = np.zeros(len(by_day)), []
    for own in stacks.values():
        heights = [sum(each.text in own for _, each in answers) for answers in by_day.values()]
        handles.append(axes.bar(list(by_day), heights, _BAR_WIDTH, below, edgecolor=PAPER, linewidth=0.8)[0])
        below = below + heights
    add_legend(axes, handles, [name or _OTHER for name in stacks])
    axes.set(ylabel="Answers", ylim=(0, below.max() * 1.05))


def _person_means(answers: _Answers, people: Sequence[UUID]) -> list[float]:
    """The participant is the unit, however often each answered."""
    given = ([each.value for owner, each in answers if owner == person and each.value is not None] for person in people)
    return [fmean(values) for values in given if values]


def _ratings_table(data: _FieldData, items: Sequence[Item]) -> Table:
    groups = _by_condition(data)

    def cell(values: Sequence[float], lowest: float, highest: float) -> Cell:
        made = mean_cell(values, lowest, highest) if values else Cell(decimal(None))
        return replace(made, detail=f"{made.detail} n = {len(values)}".strip())

    rows: list[Row] = [
        [
            Cell(item.text, f"1 {item.low} to {item.points} {item.high}"),
            *(cell(_person_means(data.answered(item.name), people), 1, item.points) for people in groups.values()),
        ]
        for item in items
    ]
    if set(SUS) <= set(items):
        given: dict[UUID, dict[str, int | None]] = defaultdict(dict)
        for person, each in (answer for item in SUS for answer in data.answered(item.name)):
            given[person][each.name] = each.value
        scores = (
            [score for person in people if (score := sus_score(given[person])) is not None]
            for people in groups.values()
        )
        rows.append([Cell("SUS score", strong=True), *(cell(each, 0, 100) for each in scores)])
    header = ["Question", *(groups if len(groups) > 1 else ["Mean"])]
    caption = "The mean of each person's mean, with its 95% interval."
    is_cut = any(isinstance(each, Cell) and CUT in each.detail for row in rows for each in row[1:])
    return Table(header, rows, caption + f" {CUT} marks one that was cut at the end of the scale." * is_cut)


def _quotes(quotes: Sequence[str]) -> Block:
    summary = counted(len(quotes), "answer") + f", of which the first {_MOST_QUOTES}" * (len(quotes) > _MOST_QUOTES)
    return Details(summary, [Bullets(quotes[:_MOST_QUOTES])], is_open=len(quotes) <= 20)


def _user_types(data: _FieldData) -> list[Block]:
    episodes = [episode for episode, _ in data.examples]
    tasks = [str(goal) for goal, _ in Counter(each.goal for each in episodes).most_common(MOST_TASKS_DRAWN)]
    return types_among([each for each in episodes if each.goal in tasks], tasks, read_families(data.store))


def _method(data: _FieldData) -> list[Block]:
    learners = sum(person.may_train for person in data.people.values())
    blocks: list[Block] = [
        Paragraph("Participants recorded at their own desks. This was stored:"),
        Bullets(what_is_stored(data.versions[-1])),
        Paragraph(
            "Hours of use count the minutes in which there was an event, so reading without input is left out. Days "
            "are each person's own. People could pause and remove what they wished, so every count is a lower bound. "
            f"Tasks, routines and user types rest on the {learners} of {len(data.people)} who agreed to training."
        ),
    ]
    if amendments := data.versions[-1].amendments:
        blocks += [Paragraph("Each amendment reached only those who were invited after it:"), Bullets(amendments)]
    return blocks
