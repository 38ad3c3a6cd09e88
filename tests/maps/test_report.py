"""The report's figures, and its word on how far to trust the map."""

import base64
import re
from xml.etree import ElementTree

import numpy as np
import pytest
import rasterio

from plausibly.maps import Study
from plausibly.maps.figures import map_figure
from plausibly.maps.layers import any_georeference
from plausibly.maps.report import cautions

ROWS, COLUMNS = np.mgrid[:40, :80]


@pytest.mark.parametrize("south_up", [False, True])
def test_a_map_has_north_up_its_gaps_clear_and_a_true_scale(ground, south_up):
    values = np.where((ROWS >= 20) & (COLUMNS >= 40), np.nan, (ROWS < 20) & (COLUMNS < 40))
    flipped = {"transform": rasterio.Affine(1000, 0, 500_000, 0, 1000, 6_960_000)} if south_up else {}
    study = Study([ground.raster("a.tif", values[::-1] if south_up else values, **flipped)], ground.points([(9, 19)]))
    drawing = ElementTree.fromstring(map_figure(study, study.sampled_maps()[0], "", with_sites=True).svg)
    picture = drawing.find("{*}image")
    data = base64.b64decode(picture.get("href").split(",")[1])
    with any_georeference(), rasterio.MemoryFile(data) as file, file.open() as png:
        shades, colours = png.read(1), png.colormap(1)
    width, _, _, height, left, top = map(float, picture.get("transform")[7:-1].split())
    assert (height < 0) == south_up and width == pytest.approx(2 * abs(height))
    corners = (shades[::-1] if south_up else shades)[[0, 0, -1], [0, -1, -1]]
    north_west, north_east, south_east = (colours[shade] for shade in corners)
    assert (north_west, north_east, south_east[3]) == ((253, 231, 37, 255), (68, 1, 84, 255), 0)
    x, y = map(float, re.findall(r"[\d.]+", drawing.find("{*}path[@stroke='white']").get("d"))[:2])
    assert (x - left, y - min(top, top + height)) == pytest.approx((19.5 * width / 80, 9.5 * width / 80), abs=0.1)
    assert drawing[-1].text == "10 km" and float(drawing[-2].get("width")) == pytest.approx(width / 8)


def test_the_deviation_of_the_auc_is_that_of_the_sites_ranks(ground):
    ground.raster("west.tif", (COLUMNS < 20).astype("u1"))
    cells = [(row, column) for row in range(0, 40, 2) for column in (1, 7, 13, 50)]
    study = Study(["west.tif"], ground.points(cells))
    outranked = np.array([0.75 + 0.25 / 2 if column < 20 else 0.75 / 2 for _, column in cells])
    assert study.success.auc_deviation(80) == pytest.approx(outranked.std(ddof=1) / 80**0.5)
    assert study.hold_out.auc_deviation == pytest.approx(study.success.auc_deviation(80), rel=0.2)
    assert not list(cautions(study))


def test_a_map_that_only_learnt_its_sites_by_heart_gets_a_caution(ground):
    ground.raster("unit.tif", (ROWS // 2 * 40 + COLUMNS // 2).astype("i2"))
    study = Study(["unit.tif:categorical"], ground.points(ground.scatter(ROWS >= 0, 40)))
    assert study.success.auc > 0.9 and any("no better than chance" in caution for caution in cautions(study))
