"""Who took part, who and what was left out, and which kinds of people go about the tasks differently."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from statistics import fmean, median

from assistant.engine.learning.corpus import fold_content
from assistant.study.analysis import measures
from assistant.study.analysis.outcomes import UNMEASURED
from assistant.study.analysis.progress import flow
from assistant.study.analysis.results import Attempt, Member, Results
from assistant.study.report.cells import MOST_TASKS_DRAWN, Row, step_names, with_interval
from db.queries.studies import Status
from db.words import counted, listed
from trainer.fitting import grow_trees
from trainer.report.page import Block, Cell, Details, Heading, Note, Paragraph, Steps, Table, decimal, percent
from trainer.runtime.episodes import Episode
from trainer.runtime.trees import describe
from trainer.runtime.trees.tree import Node

SMALL_GROUP = 5
_MOST_VALUES = 12
_UNFOLDED_ROWS = 14


def participants(results: Results) -> list[Block]:
    blocks: list[Block] = []
    if results.protocol and not results.are_pilots:
        blocks.append(_flow(results, results.protocol.participants))
    if left_out := _left_out(results):
        blocks += [Heading("Dropouts and exclusions"), Table(["What", "Reason", "Count"], left_out, text_columns=2)]
    return blocks + _profiles(results)


def user_types(results: Results, families: Mapping[str, str]) -> list[Block]:
    tasks = list(results.measured)[:MOST_TASKS_DRAWN]
    episodes = [
        Episode(each.member.person.code, task, [step.label for step in each.steps], _traits(results, each.member))
        for task in tasks
        for each in results.measured[task]
        if each.steps
    ]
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
            path, takers = Counter(tuple(episode.actions) for episode in own).most_common(1)[0]
            rows.append(
                [
                    describe.who(conditions),
                    Steps(describe.brief_steps([names[action] for action in path])),
                    _telling_step(own, episodes, names),
                    Cell(str(takers), f"of {len(own)}"),
                    f"{median(len(episode.actions) for episode in own):g}",
                ]
            )
    caption = "The telling step most sets a type apart: the share of their attempts that hold it, against others'."
    return Table(["Who", "Commonest path", "Telling step", "Took the path", "Median steps"], rows, caption, 3)


def _telling_step(own: list[Episode], everyone: list[Episode], names: Mapping[str, str]) -> Cell:
    ours, every = (Counter(action for each in group for action in set(each.actions)) for group in (own, everyone))
    others = max(1, len(everyone) - len(own))
    shares = {action: (ours[action] / len(own), (every[action] - ours[action]) / others) for action in sorted(every)}
    action = max(shares, key=lambda action: abs(shares[action][0] - shares[action][1]))
    return Cell(names[action], f"({' against '.join(map(percent, shares[action]))})")


def _traits(results: Results, member: Member) -> Mapping[str, str]:
    if len(results.conditions) > 1:
        return {**member.person.profile, "study condition": member.condition}
    return member.person.profile


def _flow(results: Results, planned: int) -> Table:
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
    if len(results.conditions) > 1:
        sizes = Counter(member.condition for member in results.included)
        rows += [[f"of whom in “{condition}”", sizes[condition]] for condition in results.conditions]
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
            reasons[f"{attempt.task}: {attempt.outcome}", attempt.trial.reason or "The task was interrupted."] += 1
    return [[what, reason, count] for (what, reason), count in reasons.items()]


def _profiles(results: Results) -> list[Block]:
    offered = {each.name: each.values for each in results.protocol.attributes} if results.protocol else {}
    names = dict.fromkeys([*offered, *(name for member in results.included for name in member.person.profile)])
    own: dict[str, list[Attempt]] = defaultdict(list)
    for attempts in results.measured.values():
        for attempt in attempts:
            own[attempt.member.person.code].append(attempt)
    figures = {code: _personal_figures(results, attempts) for code, attempts in own.items()}
    rows: list[Row] = []
    has_small_group = False
    for name in names:
        for index, (value, codes) in enumerate(_people_by_value(results, name, offered.get(name, ())).items()):
            has_small_group |= len(codes) < SMALL_GROUP
            steps = [figures[code][0] for code in codes if code in figures]
            shares = [share for code in codes if code in figures and (share := figures[code][1]) is not None]
            arrived = with_interval(measures.mean(shares).clipped(0, 1), percent)
            rows.append(["" if index else name, value, len(codes), decimal(measures.mean(steps).value, 1), arrived])
    if not rows:
        return []
    header = ["Attribute", "Value", "People", "Steps a task", "Tasks succeeded" if results.protocol else "Usual end"]
    blocks: list[Block] = [Table(header, rows, "Means of one figure a person, with 95% t intervals.", text_columns=2)]
    if has_small_group:
        blocks.append(
            Note(f"A group of fewer than {SMALL_GROUP} people may identify them. Join such groups before publishing.")
        )
    return [Details(f"By {listed(list(names)[:_MOST_VALUES])}", blocks, is_open=len(rows) <= _UNFOLDED_ROWS)]


def _personal_figures(results: Results, attempts: list[Attempt]) -> tuple[float, float | None]:
    """Mean steps, and the share of tasks in which the person arrived."""
    arrivals = [results.arrived(attempt) for attempt in attempts if results.can_arrive(attempt)]
    return fmean(len(attempt.steps) for attempt in attempts), fmean(arrivals) if arrivals else None


def _people_by_value(results: Results, name: str, order: tuple[str, ...]) -> dict[str, list[str]]:
    codes: dict[str | None, list[str]] = defaultdict(list)
    for member in results.included:
        codes[member.person.profile.get(name)].append(member.person.code)
    missing = codes.pop(None, [])
    values = sorted(
        filter(None, codes), key=lambda it: (order.index(it) if it in order else len(order), -len(codes[it]))
    )
    grouped = {value: codes[value] for value in values[:_MOST_VALUES]}
    if rest := values[_MOST_VALUES:]:
        grouped[f"({counted(len(rest), 'other value')})"] = [code for value in rest for code in codes[value]]
    return grouped | ({"(not given)": missing} if missing else {})
