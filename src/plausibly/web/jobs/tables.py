"""Scoring a CSV file."""

import json
from dataclasses import replace
from pathlib import Path

from plausibly.engine import Plan
from plausibly.problems import Source
from plausibly.scoring.files import score_files
from plausibly.scoring.parts import ScoredPart
from plausibly.scoring.scorer import ScoreOptions
from plausibly.tables.datasets import find_parts
from plausibly.tables.formats import format_of
from plausibly.tables.layout import ReadOptions
from plausibly.web.asked import Upload
from plausibly.web.jobs.bases import base_of
from plausibly.web.jobs.wording import without_flags
from plausibly.web.replies import Fault, Reply, blaming
from plausibly.web.settings import MAX_SCORED

_HINT = "Correct it, or choose to go on past bad rows (keep_going)."


def score_table(source: Source, upload: Upload, scratch: Path) -> Reply:
    """The table with a column for each conclusion. The name that came with it is only ever a word in messages."""
    plan = base_of(source).plan
    table, output = scratch / "table.csv", scratch / "scored.csv"
    # A small workbook can unpack to any size.
    if format_of(table, upload.content[:8]) != "delimited":
        raise Fault(422, "invalid", f"{upload.name} is not CSV. Save it as CSV, or use plausibly score.", "body")
    with blaming("unknown"):
        unknown = tuple(plan.questionnaire.slot(name).input.name for name in upload.unknown)
    table.write_bytes(upload.content)

    def watch_size(share: float, note: str) -> None:
        if sum(file.stat().st_size for file in scratch.rglob(output.name)) > MAX_SCORED:
            message = f"The scored table would be larger than {MAX_SCORED // 10**6} MB. Use plausibly score."
            raise Fault(413, "too-large", message, "body")

    def reword(message: str) -> str:
        return without_flags(message.replace(str(table), upload.name).replace(table.name, upload.name))

    reading = ReadOptions(encoding=upload.encoding, decimal=upload.decimal)
    options = ScoreOptions(upload.best, upload.why, upload.keep_going, unknown, hint=_HINT)
    with blaming("body", reword):
        if upload.missing_unknown:
            options = replace(options, unknown=_without_columns(plan, table, reading))
        tally = score_files(plan, [table], output, options, reading, report=watch_size)
    summary = {"rows": tally.rows, "problems": tally.problems, "notes": tally.notes(plan)[:5]}
    return Reply(output.read_bytes(), "text/csv; charset=utf-8", headers={"Plausibly-Summary": json.dumps(summary)})


def _without_columns(plan: Plan, table: Path, reading: ReadOptions) -> tuple[str, ...]:
    """The inputs that a table lacks. One that lacks them all is the wrong table, and so is left to be refused."""
    opened = ScoredPart(plan, find_parts([table])[0], ScoreOptions(unknown=tuple(plan.inputs)), reading)
    present = {slot.input.name for header in opened.table.header if (slot := plan.questionnaire.find(header))}
    return tuple(name for name in plan.inputs if name not in present) if present else ()
