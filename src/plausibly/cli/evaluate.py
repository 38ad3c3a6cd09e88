from pathlib import Path
from typing import Any

import click

from plausibly.cli import labelled
from plausibly.cli.options import json_option, rules_argument, show_json, tell
from plausibly.cli.table_options import table_options
from plausibly.files import refuse_to_replace
from plausibly.tables.layout import ReadOptions


@click.command("evaluate")
@rules_argument
@labelled.table_argument
@labelled.target_option
@labelled.positive_option
@labelled.conclusion_option
@labelled.unknown_option
@json_option
@click.option("--report", metavar="FILE", help="Also write one HTML page, with charts.")
@table_options
def command(
    rules: str, table: str, target: str, as_json: bool, report: str | None, reading: ReadOptions, **choices: Any
) -> None:
    """Measure how good a base is on labelled cases."""
    from plausibly.base import load
    from plausibly.learning.assessment import assess
    from plausibly.learning.cases import read_cases
    from plausibly.learning.trial import trial_of

    if report:
        refuse_to_replace(report, [rules, table])
    assessment = assess(trial_of(load(rules).plan, read_cases(table, target, reading), **choices))
    if report:
        assessment.save_report(report, f"{Path(rules).name} on {Path(table).name}")
    if as_json:
        show_json(assessment.to_json())
    else:
        click.echo(assessment, nl=False)
    for message in assessment.notes + [f"Wrote {report}."] * bool(report):
        tell(message)
