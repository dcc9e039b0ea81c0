"""What people said: the scores of questionnaires and ratings, and the answers to open questions."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from statistics import fmean

from assistant.study.analysis.results import Attempt, Member, Results, by_person
from assistant.study.analysis.scales import Scale, scales
from assistant.study.report.cells import Row, group_table, groups, mean_cell
from db.words import counted
from trainer.report.page import Block, Details, Heading, Paragraph, Table

_UNFOLDED_ANSWERS = 20


def scores(results: Results) -> list[Block]:
    protocol = results.protocol
    if protocol is None:
        return []
    blocks: list[Block] = []
    for scale in scales(protocol.task_items):
        rated = [(group, by_person(group.attempts, rating(scale)).values()) for group in groups(results)]
        if rows := [(group, _row(scale, values)) for group, values in rated if values]:
            table = group_table(results, ["People", "Mean"], rows, f"{scale.meaning} With 95% t intervals.".strip())
            title = "Single Ease Question" if scale.name == "SEQ" else scale.name
            blocks += [Heading(title), table] if scale.meaning else [Details(title, [table])]
    closing, final = scales(protocol.closing_items), scales(protocol.final_items)
    samples = [(each, name, _closing(results, each, [name])) for each in closing for name in results.conditions]
    samples += [(each, "all", _final(results, each, results.conditions)) for each in final]
    names = ["Rating", "Condition"][: 1 + (len(results.conditions) > 1)]
    body = [[*(scale.name, name)[: len(names)], *_row(scale, own.values())] for scale, name, own in samples if own]
    if body:
        meanings = (f"{scale.name}: {scale.meaning}" for scale in (*closing, *final) if scale.meaning)
        caption = " ".join(["With 95% t intervals. A score needs all of its answers.", *meanings])
        blocks += [Heading("After the tasks"), Table([*names, "People", "Mean"], body, caption, len(names))]
    return blocks


def open_answers(results: Results) -> list[Block]:
    """A report gets passed on, and free text can identify its writer, so only those who agreed to that are quoted."""
    blocks: list[Block] = []
    where = {each.trial.id: (each.task, each.condition) for each in results.counted if each.trial}
    for question in results.protocol.questions if results.protocol else ():
        rows, withheld = [], 0
        for member in results.included:
            for answer in member.answers:
                if (
                    answer.item != question.name
                    or not answer.text
                    or (answer.trial_id and answer.trial_id not in where)
                ):
                    continue
                met = list(member.closing_ratings)
                task, condition = where[answer.trial_id] if answer.trial_id else ("", met[answer.period - 1])
                shows_condition = len(results.conditions) > 1 and (answer.period or len(met) == 1)
                if member.person.may_share:
                    rows.append([*filter(None, (task, condition if shows_condition else "")), answer.text])
                else:
                    withheld += 1
        parts: list[Block] = []
        if rows:
            header = ["Task"] * question.after_each_task
            header += ["Condition"] * (len(rows[0]) - len(header) - 1) + ["Answer"]
            parts.append(Table(header, sorted(rows), text_columns=len(header)))
        if withheld:
            parts.append(
                Paragraph(
                    f"Not quoted: {counted(withheld, 'answer')} by people who did not agree to sharing. To read them, "
                    "export everyone."
                )
            )
        if parts:
            blocks.append(Details(question.text, parts, is_open=len(rows) <= _UNFOLDED_ANSWERS))
    return blocks


def rating(scale: Scale) -> Callable[[Attempt], float | None]:
    return lambda attempt: scale.score(attempt.ratings)


def personal_scores(results: Results, conditions: Collection[str]) -> Iterator[tuple[Scale, dict[Member, float]]]:
    """For each scale of the protocol, every person's mean score in these conditions."""
    if protocol := results.protocol:
        attempts = [attempt for attempt in results.counted if attempt.condition in conditions]
        yield from ((scale, by_person(attempts, rating(scale))) for scale in scales(protocol.task_items))
        yield from ((scale, _closing(results, scale, conditions)) for scale in scales(protocol.closing_items))
        yield from ((scale, _final(results, scale, conditions)) for scale in scales(protocol.final_items))


def _closing(results: Results, scale: Scale, conditions: Collection[str]) -> dict[Member, float]:
    found: dict[Member, list[float]] = defaultdict(list)
    for member in results.included:
        for condition, ratings in member.closing_ratings.items():
            if condition in conditions and (score := scale.score(ratings)) is not None:
                found[member].append(score)
    return {member: fmean(own) for member, own in found.items()}


def _final(results: Results, scale: Scale, conditions: Collection[str]) -> dict[Member, float]:
    """A question at the very end is about all the conditions that a person met, and not about one of them."""
    members = (member for member in results.included if set(member.closing_ratings) <= set(conditions))
    return {member: score for member in members if (score := scale.score(member.final_ratings)) is not None}


def _row(scale: Scale, values: Collection[float]) -> Row:
    return [len(values), mean_cell(values, scale.lowest, scale.highest)]
