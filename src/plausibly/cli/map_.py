from pathlib import Path
from typing import Any

import click

from plausibly.cli.options import tell
from plausibly.cli.progress import progress
from plausibly.cli.score_rasters import stack_options
from plausibly.cli.table_options import table_options
from plausibly.errors import PlausiblyError
from plausibly.spelling import listing, printable
from plausibly.tables.layout import ReadOptions


@click.command("map")
@click.argument("layers", metavar="LAYER[:KIND]...", nargs=-1, required=True)
@click.option("--points", metavar="FILE", required=True, help="Known sites: shapefile, GeoPackage, GeoJSON or table.")
@click.option("-o", "--output", metavar="DIR", required=True, help="The folder to write the study to.")
@click.option("--unit-area", metavar="KM2", type=float, help="The area that one site takes up. Default: one cell.")
@click.option("--classical", is_flag=True, help="The textbook's weights: not shrunken, and not corrected.")
@click.option(
    "--method",
    type=click.Choice(["prospector", "ds"], case_sensitive=False),
    default="prospector",
    help="ds gives maps of belief, disbelief, uncertainty and plausibility.",
)
@click.option("--bins", metavar="N", default=8, show_default=True, help="Ranges of equal area in a binned layer.")
@click.option("--block", metavar="KM", type=float, help="The side of the hold-out's checkerboard blocks.")
@click.option("--target", metavar="NAME", default="site", help="What the sites are, such as deposit or landslide.")
@stack_options
@click.option("--label", metavar="COLUMN", help="The column that tells sites (1, yes) from other points (0, no).")
@click.option("--positive", metavar="VALUE", multiple=True, help="The label that means a site. May be repeated.")
@click.option("--no-label", is_flag=True, help="Every point is a site.")
@click.option("--points-crs", metavar="CRS", help="The points' coordinate system, such as EPSG:4326.")
@click.option("--points-layer", metavar="NAME", help="The layer of a GeoPackage that has several.")
@click.option("--x", metavar="COLUMN", help="The table's column of eastings or longitudes.")
@click.option("--y", metavar="COLUMN", help="The table's column of northings or latitudes.")
@table_options
def command(
    layers: tuple[str, ...],
    points: str,
    output: str,
    label: str | None,
    positive: tuple[str, ...],
    no_label: bool,
    points_crs: str | None,
    points_layer: str | None,
    x: str | None,
    y: str | None,
    reading: ReadOptions,
    **settings: Any,
) -> None:
    """Make a prospectivity or susceptibility map from rasters and known sites.

    \b
    rock.tif:categorical         each value is a class
    slope.tif:binned             ranges of equal area (the default), or binned=5,15,30
    to_fault.tif:ascending       low values are favourable; the best cut, or ascending=2000
    copper.tif:descending        high values are favourable; the best cut, or descending=80
    """
    from plausibly.maps import PointsFile, make_map
    from plausibly.maps.products import PRODUCTS
    from plausibly.maps.report import cautions, summary

    if no_label and (label or positive):
        raise PlausiblyError("--no-label cannot go with --label or --positive.")
    file = PointsFile(points, "" if no_label else label, positive, points_crs, x, y, points_layer, reading)
    with progress("Mapping") as report:
        study = make_map(layers, file, output, progress=report, **settings)
    for line in summary(study):
        click.echo(printable(line))
    for caution in cautions(study):
        tell(f"Caution: {caution}")
    others = {f"{name}.tif" for product in PRODUCTS.values() for name in product.maps if name not in study.product.maps}
    if stale := sorted(name for name in others if Path(output, name).exists()):
        tell(f"Caution: {listing(stale)} in {output} belong to an earlier study, by another method.")
    tell(f"Wrote the study to {output}. Start with {Path(output, 'report.html')}.")
