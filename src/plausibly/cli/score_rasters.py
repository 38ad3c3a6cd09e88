"""The part of `score` that works on rasters, and the options that it shares with `map`."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import click

from plausibly.cli.options import format_option, lang_option, show, tell
from plausibly.cli.progress import progress
from plausibly.errors import PlausiblyError

if TYPE_CHECKING:
    from plausibly.base import Base

Command = Callable[..., Any]


def stack_options(command: Command) -> Command:
    """Add --mask, --align, --nodata and --crs."""
    for option in (
        click.option("--crs", metavar="CRS", help="The coordinate system of rasters that carry none."),
        click.option(
            "--nodata",
            metavar="[NAME=]VALUE",
            multiple=True,
            help="A value that marks gaps in every raster, or in one: rock=255. May be repeated.",
        ),
        click.option("--align", metavar="GRID", help="Resample every raster to this raster's grid."),
        click.option(
            "--mask", metavar="FILE", help="The area to map: polygons, or a raster that is 0 or nodata outside."
        ),
    ):
        command = option(command)
    return command


def options(command: Command) -> Command:
    """Add every option that `run` takes beside those that tables have too."""
    at = click.option("--at", metavar="X,Y", help="Print the worked solution at a coordinate of the rasters.")
    return stack_options(at(lang_option(format_option(command))))


def run(
    base: "Base",
    inputs: Sequence[str],
    output: str | None,
    *,
    best: bool,
    keep_going: bool,
    unknown: Sequence[str],
    scheduler: str | None,
    at: str | None,
    lang: str,
    format: str,
    **stacking: Any,
) -> None:
    """Score the rasters into `output`, explain the cell `at` a coordinate, or both."""
    from plausibly import maps

    if output is None and at is None:
        raise PlausiblyError("Name the raster to write with -o, or a coordinate to explain with --at X,Y.")
    if at is not None:
        from plausibly.explain import solution

        result = maps.run_at(base, inputs, *_coordinate(at), unknown=unknown, **stacking)
        for note in result.notes:
            tell(note)
        show(solution(result, lang), format)
    if output is not None:
        with progress("Scoring") as report:
            scored = maps.score_rasters(
                base,
                inputs,
                output,
                report=report,
                unknown=unknown,
                best=best,
                keep_going=keep_going,
                scheduler=scheduler,
                **stacking,
            )
        for note in scored.notes:
            tell(note)
        tell(f"Wrote {scored.cells:,} cells to {output}. Its bands are: {', '.join(scored.bands)}.")


def _coordinate(text: str) -> tuple[float, float]:
    try:
        x, y = map(float, text.replace("，", ",").replace(",", " ").split())
    except ValueError:
        raise PlausiblyError("--at takes two numbers with decimal points, such as --at 651200,-2301450.5.") from None
    return x, y
