from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from plausibly.cli import score_rasters
from plausibly.cli.options import tell
from plausibly.cli.progress import progress
from plausibly.cli.table_options import table_options
from plausibly.errors import PlausiblyError
from plausibly.files import refuse_to_replace
from plausibly.tables.layout import AUTOMATIC, ReadOptions

_RASTER_SUFFIXES = (".tif", ".tiff", ".vrt", ".asc", ".img")


@click.command("score")
@click.argument("rules")
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True)
@click.option("-o", "--output", metavar="OUT", help="The file to write, or a folder for a data set.")
@click.option("--best", is_flag=True, help="Add the leading conclusion, with any ties.")
@click.option("--why", is_flag=True, help="Add the strongest reasons for and against the leader.")
@click.option("--keep-going", is_flag=True, help="Give a row that has no answer a `problem`, and go on.")
@click.option("--unknown", metavar="NAME", multiple=True, help="An input that is absent. May be repeated.")
@click.option("--scheduler", metavar="ADDRESS", help="Spread the work over a running Dask cluster.")
@table_options
@score_rasters.options
def command(
    rules: str,
    inputs: tuple[str, ...],
    output: str | None,
    best: bool,
    why: bool,
    keep_going: bool,
    unknown: tuple[str, ...],
    scheduler: str | None,
    reading: ReadOptions,
    **for_rasters: Any,
) -> None:
    """Work every row of a table, or every cell of a stack of rasters.

    A table is CSV, TSV, xlsx, Parquet, JSON Lines, or a folder of Parquet files. The output keeps its
    columns, and adds one for each conclusion.
    """
    from plausibly.base import load

    base = load(rules)
    if output is not None:
        refuse_to_replace(output, [rules])
    if any(Path(path).suffix.lower() in _RASTER_SUFFIXES for path in inputs):
        if why or reading != AUTOMATIC:
            raise PlausiblyError("--why, --sheet, --encoding and --decimal are for tables. Explain a cell with --at.")
        shared: dict[str, Any] = {"best": best, "keep_going": keep_going, "unknown": unknown, "scheduler": scheduler}
        score_rasters.run(base, inputs, output, **shared, **for_rasters)
        return
    for name in for_rasters:
        if click.get_current_context().get_parameter_source(name) == ParameterSource.COMMANDLINE:
            raise PlausiblyError(f"--{name} is for rasters. To explain a table's row, use run --table FILE --row N.")
    if output is None:
        raise PlausiblyError("Name the table to write, for example: -o scored.csv")

    from plausibly.scoring.files import score_files
    from plausibly.scoring.scorer import ScoreOptions

    with progress(f"Scoring {Path(inputs[0]).name}") as report:
        options = ScoreOptions(best, why, keep_going, unknown)
        tally = score_files(base.plan, inputs, output, options, reading, scheduler, report)
    for note in tally.notes(base.plan):
        tell(note)
    problems = f" {tally.problems:,} of them could not be scored: see the {tally.problem_column} column."
    tell(f"Wrote {tally.rows:,} row{'s' * (tally.rows != 1)} to {output}.{problems if tally.problems else ''}")
