"""A table of rules as the text of a base."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from plausibly.base import parse
from plausibly.errors import PlausiblyError
from plausibly.files import StrPath
from plausibly.language import write_comment, write_statement
from plausibly.model import Ask, Link, Prior, Statement
from plausibly.problems import Problem, RulesError
from plausibly.sheets.cells import CellReader
from plausibly.sheets.entries import statements_of
from plausibly.sheets.layouts import Entry, read_layout
from plausibly.sheets.roles import Hints, header_score
from plausibly.tables.grid import Grid, read_grid
from plausibly.tables.layout import AUTOMATIC, ReadOptions

_NO_HINTS = Hints()
_MOST_PROBLEMS = 10


@dataclass(frozen=True)
class Imported:
    """A base's text, how many rules it has, and what to tell the user: the layout and any warnings."""

    text: str
    rules: int
    notes: list[str]


@dataclass(frozen=True)
class _Line:
    text: str
    where: str = ""


def import_rules(path: StrPath, hints: Hints = _NO_HINTS, options: ReadOptions = AUTOMATIC) -> Imported:
    """Read a long, grouped or matrix table of rules. Errors name the table's rows."""
    grid = read_grid(path, partial(header_score, hints=hints), options)
    layout = read_layout(grid, hints)
    lines, rules = _lines(grid, layout.entries)
    if not rules:
        raise PlausiblyError(f"{path} has no rules below its header in row {grid.header_number}.")
    text = "".join(f"{line.text}\n" for line in lines)
    try:
        warnings = parse(text).warnings
    except RulesError as error:
        raise PlausiblyError("\n".join(_at_rows(error.problems, lines, grid.source))) from None
    return Imported(text, rules, layout.notes + _at_rows(warnings, lines, grid.source))


def _lines(grid: Grid, entries: list[Entry]) -> tuple[list[_Line], int]:
    """The file's lines and the number of rules. Priors and questions follow the rules."""
    read = CellReader(grid.style)
    titles = [" ".join(filter(None, row.cells)) for row in grid.titles]
    body = [_Line(write_comment(text)) for text in [*titles, f"Imported from {Path(grid.source).name}"]]
    # A prior or a question may be repeated on each of its rows.
    repeated: dict[type, dict[Statement, _Line]] = {Prior: {}, Ask: {}}
    rules = 0
    paragraph: object = None
    comments: list[_Line] = []
    for entry in entries:
        note = write_comment(entry.cells["note"].text) if "note" in entry.cells else ""
        for statement in statements_of(entry, read):
            line = _Line(f"{write_statement(statement)}  {note}".rstrip(), entry.where)
            note = ""
            if type(statement) in repeated and "statement" not in entry.cells:
                repeated[type(statement)].setdefault(statement, line)
                continue
            topic = statement.conclusion if isinstance(statement, Link) else type(statement)
            body += [*[_Line("")] * (topic != paragraph), *comments, line]
            paragraph, comments = topic, []
            rules += isinstance(statement, Link)
        if note:
            comments.append(_Line(note))
    for group in (comments, *(list(lines.values()) for lines in repeated.values())):
        body += [_Line(""), *group] if group else []
    return body, rules


def _at_rows(problems: list[Problem], lines: list[_Line], source: str) -> list[str]:
    shown = []
    for problem in problems[:_MOST_PROBLEMS]:
        line = lines[problem.line - 1]
        message = f"{line.where or source}: {problem.severity}: {problem.message} {problem.fix}"
        shown.append(message + (f"\n    {line.text[:200]}" if line.where else ""))
    more = len(problems) - _MOST_PROBLEMS
    return shown + [f"There are {more} more."] * (more > 0)
