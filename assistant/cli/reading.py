"""The options of every command that reads a table, declared once."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer

from assistant.errors import UserError
from db.errors import StoreError
from db.tabular.options import DateOrder, DecimalMark, ReadingOptions, TimeUnit

Command = Callable[..., None]

_ADVICE = {
    "has no column": "To use another column, give --column OURS=THEIRS, such as --column action=NAME.",
    'the column "user" is empty': "Fill it in, or give --default-user ID.",
    "on several sheets": "Choose one with --sheet NAME, or take all with --sheet '*'.",
    "the month or the year first": "Give --dates day-first, month-first or year-first.",
    "spreadsheet's day number": "Give --times seconds or --times day-numbers.",
    "hours and minutes": "Give --times hours-minutes or --times minutes-seconds.",
    '" has the goal': "An episode has one goal: fill it in on every row, or give these rows another episode.",
    '"outcome" must be': "To leave the column out, give --ignore outcome.",
    '" has the outcome': "To leave the column out, give --ignore outcome.",
    '" has the condition': "To leave the column out, give --ignore condition.",
}
_DECIMAL_ADVICE = "thousands mark", "Give --decimal point or --decimal comma."


def _options(
    column: Annotated[
        list[str] | None,
        typer.Option(metavar="OURS=THEIRS", help="The file's name for a column. THEIRS may join several: app+event."),
    ] = None,
    ignore: Annotated[list[str] | None, typer.Option(metavar="COLUMN", help="A column to leave out.")] = None,
    default_user: Annotated[str | None, typer.Option(metavar="ID", help="The user of rows that name none.")] = None,
    sheet: Annotated[str | None, typer.Option(metavar="NAME", help="The worksheet to read; '*' reads all.")] = None,
    dates: Annotated[DateOrder | None, typer.Option(help="How to read a date such as 01/02/24.")] = None,
    times: Annotated[TimeUnit | None, typer.Option(help="How to read a time such as 45322.5 or 00:47.")] = None,
    decimal: Annotated[DecimalMark | None, typer.Option(help="The decimal mark in a number such as 1.020.")] = None,
    keep_order: Annotated[bool, typer.Option("--keep-order", help="Do not sort events by their times.")] = False,
    whole_cases: Annotated[
        bool, typer.Option("--whole-cases", help="Keep an episode together even if its rows name several users.")
    ] = False,
) -> ReadingOptions:
    columns = dict(map(_mapping, column or ()))
    return ReadingOptions(columns, default_user, dates, times, decimal, sheet, ignore or (), keep_order, whole_cases)


def _mapping(given: str) -> tuple[str, str]:
    ours, _, theirs = given.partition("=")
    if not theirs.strip():
        raise UserError(f'--column takes OURS=THEIRS, such as action=eventType, not "{given}".')
    return ours.strip().lower(), theirs.strip()


def _reads(*omitted: str) -> Callable[[Command], Command]:
    added = [each for each in inspect.signature(_options).parameters.values() if each.name not in omitted]

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def run(**given: Any) -> None:
            reading = _options(**{each.name: given.pop(each.name) for each in added})
            try:
                command(**given, reading=reading)
            except StoreError as error:
                signs = [_DECIMAL_ADVICE, *(_ADVICE.items() if str(error).startswith(str(given["file"])) else ())]
                raise UserError(" ".join([str(error), *(text for sign, text in signs if sign in str(error))])) from None

        own = [each for each in inspect.signature(command).parameters.values() if each.name != "reading"]
        run.__signature__ = inspect.Signature([*own, *added])  # type: ignore[attr-defined]
        run.__annotations__ = {each.name: each.annotation for each in (*own, *added)}
        return run

    return decorate


reads_events = _reads()
"""Gives a command that has a `file` the reading options, which it gets as one argument called `reading`."""
reads_frames = _reads("keep_order", "whole_cases")
