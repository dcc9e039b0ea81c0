"""Who took part, who and what was left out, and which kinds of people go about the tasks differently."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace
from statistics import fmean, median, stdev

from assistant.engine.learning.corpus import fold_content
from assistant.study.analysis import measures
from assistant.study.analysis.outcomes import UNMEASURED, outcome_of
from assistant.study.analysis.progress import flow
from assistant.study.analysis.results import Attempt, Member, Results, by_person, success
from assistant.study.report.cells import MOST_TASKS_DRAWN, Row, rate_cell, step_names
from db.queries.studies import Status, Trial
from db.words import counted, listed
from trainer.fitting import grow_trees
from trainer.report.page import Block, Cell, Details, Heading, Note, Paragraph, Steps, Table, decimal, percent
from trainer.runtime.episodes import Episode
from trainer.runtime.trees import describe
from trainer.runtime.trees.attributes import as_number
from trainer.runtime.trees.tree import Node

SMALL_GROUP = 5
_MOST_VALUES = 12
_UNFOLDED_ROWS = 14


def participants(results: Results) -> list[Block]:
    blocks: list[Block] = []
    if results.protocol and not results.are_pilots:
        blocks.append(_flow(results, results.protocol.participants, results.protocol.groups))
    if left_out := _left_out(results):
        blocks += [Heading("Dropouts and exclusions"), Table(["What", "Reason", "Count"], left_out, text_columns=2)]
    if reviewed := _reviewed(results):
        caption = "Trials that were changed or flagged. They count with their present outcome, unless left out above."
        blocks += [Heading("Changed and flagged trials"), Table(["What", "Reason", "Count"], reviewed, caption, 2)]
    return blocks + _profiles(results)


def user_types(results: Results, families: Mapping[str, str]) -> list[Block]:
    tasks = list(results.measured)[:MOST_TASKS_DRAWN]
    episodes = [
        Episode(each.member.person.code, task, [step.label for step in each.steps], _traits(results, each))
        for task in tasks
        for each in results.measured[task]
        if each.steps
    ]
    return types_among(episodes, tasks, families)


def types_among(episodes: list[Episode], tasks: list[str], families: Mapping[str, str]) -> list[Block]:
    if not any(episode.profile for episode in episodes):
        return []
    episodes = fold_content(episodes, families)
    model = grow_trees(episodes)
    blocks: list[Block] = [
        Paragraph(
            "People are split by an attribute only where that explains their steps better, on held-out people too."
        )
    ]
    split = [task for task in tasks if task in model.goals and model.goals[task].children]
    for task in split:
        title = f"{task}: {describe.tree_summary(model.goals[task])}"
        blocks.append(
            Details(
                title,
                [_types_table(model.goals[task], [each for each in episodes if each.goal == task])],
                is_open=task == split[0],
            )
        )
    if whole := [task for task in tasks if task in model.goals and task not in split]:
        rows: list[Row] = [[task, describe.why_not_split(model.goals[task])] for task in whole]
        blocks.append(Table(["Task with one user type", "Why"], rows, text_columns=2))
    return blocks


def _types_table(root: Node, episodes: list[Episode]) -> Table:
    names = step_names({action for episode in episodes for action in episode.actions})
    by_node: dict[Node, list[Episode]] = defaultdict(list)
    for episode in episodes:
        by_node[root.leaf(episode.profile)].append(episode)
    rows: list[list[str | int | Cell | Steps]] = []
    for conditions, node in root.walk():
        if not node.children and (own := by_node[node]):
            path = node.paths[0].actions
            takers = sum(tuple(episode.actions) == path for episode in own)
            rows.append(
                [
                    describe.who(conditions),
                    Steps(describe.brief_steps([names[action] for action in path])),
                    _telling_step(own, episodes, names),
                    Cell(str(takers), f"of {len(own)}"),
                    f"{median(len(episode.actions) for episode in own):g}",
                ]
            )
    caption = (
        "Paths are without detours. The telling step most sets a type apart: the share of their attempts that hold "
        "it, against others'."
    )
    return Table(["Who", "Usual path", "Telling step", "Took just that", "Median steps"], rows, caption, 3)


def _telling_step(own: list[Episode], everyone: list[Episode], names: Mapping[str, str]) -> Cell:
    ours, every = (Counter(action for each in group for action in set(each.actions)) for group in (own, everyone))
    others = max(1, len(everyone) - len(own))
    shares = {action: (ours[action] / len(own), (every[action] - ours[action]) / others) for action in sorted(every)}
    action = max(shares, key=lambda action: abs(shares[action][0] - shares[action][1]))
    return Cell(names[action], f"({' against '.join(map(percent, shares[action]))})")


def _traits(results: Results, attempt: Attempt) -> Mapping[str, str]:
    if len(results.conditions) > 1:
        return {**attempt.member.person.profile, results.condition_attribute or "study condition": attempt.condition}
    return attempt.member.person.profile


def _flow(results: Results, planned: int, groups: Collection[str]) -> Table:
    counts = flow(results.records)
    rows: list[Row] = [
        ["Asked for consent", counts.declined + counts.enrolled],
        ["Declined", counts.declined],
        ["Enrolled", counts.enrolled],
        ["Withdrew; their data is erased", counts.withdrawn],
        ["Excluded", counts.excluded],
        [Cell("Analysed", strong=True), Cell(str(len(results.included)), strong=True)],
        ["of whom finished", counts.finished],
        ["of whom dropped out", counts.dropped_out],
    ]
    if counts.unfinished:
        rows.append(["of whom have not finished yet", counts.unfinished])
    if len(groups) > 1:
        sizes = Counter(member.participant.condition for member in results.included if member.participant)
        rows += [[f"of whom in “{group}”", sizes[group]] for group in groups]
    caption = f"{planned:,} were planned."
    if counts.pilots:
        caption += f" Not counted here or below: {counted(counts.pilots, 'pilot')}."
    return Table(["Participant flow", "People"], rows, caption)


def _left_out(results: Results) -> list[Row]:
    reasons: Counter[tuple[str, str]] = Counter()
    for member in results.members:
        participant = member.participant
        if participant and (participant.is_excluded or participant.status == Status.DROPPED_OUT):
            what = "Participant excluded" if participant.is_excluded else "Participant dropped out"
            reasons[what, participant.reason or "None given."] += 1
    for attempt in results.attempts:
        if attempt.trial and attempt.outcome in UNMEASURED and not (attempt.is_practice or attempt.member.is_excluded):
            reasons[f"{attempt.task}: {attempt.outcome}", _why(attempt.trial)] += 1
    return [[what, reason, count] for (what, reason), count in reasons.items()]


def _why(trial: Trial) -> str:
    return trial.reason or trial.overruled_because or "The task was interrupted."


def _reviewed(results: Results) -> list[Row]:
    counts: Counter[tuple[str, str]] = Counter()
    for attempt in results.attempts:
        trial, task = attempt.trial, attempt.definition
        if trial is None or task is None or attempt.is_practice or attempt.member.is_excluded:
            continue
        if trial.overruled_as:
            scored = outcome_of(replace(trial, overruled_as=""), task)
            counts[f"{task.name}: overruled from {scored} to {trial.overruled_as}", trial.overruled_because] += 1
        if trial.first_score is not None:
            was, now = ("success" if it else "no success" for it in (trial.first_score["succeeded"], trial.succeeded))
            change = f" from {was} to {now}" if was != now else ", with the same success"
            counts[f"{task.name}: rescored{change}", "An amended success rule."] += 1
        for flag in trial.flags:
            counts[f"{task.name}: flagged", flag[:1].upper() + flag[1:] + "."] += 1
    return [[what, reason, count] for (what, reason), count in sorted(counts.items())]


def _profiles(results: Results) -> list[Block]:
    offered = {each.name: each.values for each in results.protocol.attributes} if results.protocol else {}
    successes = by_person(results.counted, success)
    shares = successes or by_person(results.counted, results.arrived)
    steps = by_person(results.counted, lambda attempt: len(attempt.steps))
    rows: list[Row] = []
    has_small_group = False
    for name in results.traits:
        for index, (value, members) in enumerate(_people_by_value(results, name, offered.get(name, ())).items()):
            has_small_group |= len(members) < SMALL_GROUP
            mean_steps = measures.mean([steps[each] for each in members if each in steps]).value
            arrived = rate_cell([shares[each] for each in members if each in shares])
            rows.append(["" if index else name, value, len(members), decimal(mean_steps, 1), arrived])
    if not rows:
        return []
    arrival = "Tasks succeeded" if successes or results.protocol else "Usual end"
    caption = "Means of one figure a person, with 95% intervals. Numbers are in bands of about a third of the people."
    blocks: list[Block] = [Table(["Attribute", "Value", "People", "Steps a task", arrival], rows, caption, 2)]
    if numeric := [row for name in results.traits if (row := _numeric_row(results, name))]:
        blocks.append(Table(["Attribute", "People", "Mean", "Standard deviation", "Median"], numeric))
    if has_small_group:
        blocks.append(
            Note(f"A group of fewer than {SMALL_GROUP} people may identify them. Join such groups before publishing.")
        )
    return [Details(f"By {listed(list(results.traits))}", blocks, is_open=len(rows) <= _UNFOLDED_ROWS)]


def _numeric_row(results: Results, name: str) -> Row:
    typed = [member.person.profile[name] for member in results.traits[name]]
    numbers = [number for text in typed if (number := as_number(text)) is not None]
    declared = results.protocol and any(each.name == name and each.range for each in results.protocol.attributes)
    if len(numbers) < 2 or not (declared or typed != list(results.traits[name].values())):
        return []
    return [name, len(numbers), *(decimal(figure(numbers), 1) for figure in (fmean, stdev, median))]


def _people_by_value(results: Results, name: str, order: tuple[str, ...]) -> dict[str, list[Member]]:
    """In the protocol's order, or that of their numbers, or else the commonest first."""
    members: dict[str, list[Member]] = defaultdict(list)
    for member, value in results.traits[name].items():
        members[value].append(member)

    def place(value: str) -> tuple[int, float, int]:
        number = as_number(value.partition(" to ")[0])
        return (
            order.index(value) if value in order else len(order),
            math.inf if number is None else number,
            -len(members[value]),
        )

    values = sorted(members, key=place)
    grouped = {value: members[value] for value in values[:_MOST_VALUES]}
    if rest := values[_MOST_VALUES:]:
        grouped[f"({counted(len(rest), 'other value')})"] = [each for value in rest for each in members[value]]
    missing = [member for member in results.included if member not in results.traits[name]]
    return grouped | ({"(not given)": missing} if missing else {})
