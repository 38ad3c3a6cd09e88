"""The files of a study. They appear together, or not at all."""

import os
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np

from plausibly.document import render, significant
from plausibly.errors import PlausiblyError
from plausibly.files import StrPath, atomic_output, read_bytes
from plausibly.language.parser import MAX_SIZE
from plausibly.maps.accounts import FATES
from plausibly.maps.geotiff import forget_old_views
from plausibly.maps.layers import shell_word
from plausibly.maps.points import PointsFile
from plausibly.maps.products import class_names
from plausibly.maps.report import report
from plausibly.maps.study import Progress, Settings, Study, quietly
from plausibly.maps.weights import Contrasts
from plausibly.tables.writing import write_rows

_COUNTED = ("area_km2", "count", "w_plus", "s_w_plus", "w_minus", "s_w_minus", "contrast", "s_contrast")
_TABLE = (*_COUNTED, "studentised_contrast")


def make_map(
    layers: Iterable[StrPath],
    points: StrPath | PointsFile,
    folder: StrPath,
    *,
    progress: Progress = quietly,
    **settings: Any,
) -> Study:
    """Do what `plausibly map` does. `settings` are the fields of `Settings`."""
    if Path(folder).exists() and not Path(folder).is_dir():
        raise PlausiblyError(f"{folder} is a file. Name a folder for the study.")
    _spare_edits(Path(folder, "model.rules"))
    study = Study(layers, points, Settings(**settings), progress)
    maps = {name: f"{name}.tif" for name in study.product.maps}
    names = [*maps.values(), "model.rules", "weights.csv", "cuts.csv", "point_status.csv", "report.html"]
    inputs = [*study.stack.files, study.points_file.path]
    with _folder(Path(folder)), ExitStack() as pending:
        scratch = {name: pending.enter_context(atomic_output(Path(folder, name), inputs)) for name in names}
        try:
            study.draw({name: scratch[file] for name, file in maps.items()}, progress)
            progress(1, "writing the report")
            _write_findings(study, scratch)
        except OSError as error:
            raise PlausiblyError(f"Cannot write the study to {folder}: {error.strerror or error}.") from None
    for file in maps.values():
        forget_old_views(Path(folder, file))
    return study


def _seal(rules: bytes) -> bytes:
    return b"# Checksum %08x: once this file is edited, a new study will not replace it.\n" % zlib.crc32(rules)


def _spare_edits(model: Path) -> None:
    if model.is_file():
        lines = read_bytes(model, MAX_SIZE).replace(b"\r\n", b"\n").splitlines(keepends=True)
        if lines[-1:] != [_seal(b"".join(lines[:-1]))]:
            raise PlausiblyError(f"{model} has been edited, and would be lost. Rename it, or choose another folder.")


def _write_findings(study: Study, files: dict[str, Path]) -> None:
    rules = study.product.rules(_remarks(study), study.unit_area).encode()
    files["model.rules"].write_bytes(rules + _seal(rules))
    write_rows(files["weights.csv"], ["layer", "class", *_TABLE, "weight", "s_weight"], _weight_rows(study))
    write_rows(files["cuts.csv"], ["layer", "cut", *_TABLE, "chosen"], _cut_rows(study))
    write_rows(files["point_status.csv"], ["point", "x", "y", "status"], _point_rows(study))
    files["report.html"].write_bytes(render(report(study), "html").encode())


@contextmanager
def _folder(path: Path) -> Iterator[None]:
    """Make a folder, and take it away again if nothing comes of it."""
    new = [folder for folder in (path, *path.parents) if not os.path.lexists(folder)]
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise PlausiblyError(f"Cannot make the folder {path}: {error.strerror}.") from None
    try:
        yield
    finally:
        for folder in new:
            with suppress(OSError):  # It is not empty.
                folder.rmdir()


def _remarks(study: Study) -> list[str]:
    settings = study.settings
    kind = "Classical weights of evidence" if settings.classical else "Shrunken weights, corrected for dependence,"
    command = ["plausibly", "score", "model.rules", *dict.fromkeys(Path(a.label).name for a in study.stack.layers)]
    for option, file in (("--mask", settings.mask), ("--align", settings.align)):
        command += [option, Path(file).name] if file else []
    command += [word for mark in settings.nodata for word in ("--nodata", str(mark))]
    command += ["--crs", settings.crs] if settings.crs else []
    return [
        f"{kind} from {study.training.site_count:,} sites in {significant(study.survey.area)} km².",
        f"The unit cell is {significant(study.unit_area)} km². To map these rules again, as they are or edited:",
        f"  {' '.join(map(shell_word, command))} -o map.tif",
    ]


def _table(counted: Contrasts, unit_area: float) -> list[list[Any]]:
    weights = (counted.present, counted.absent, counted.contrast)
    numbers = [n for value, variance in weights for n in (value, np.sqrt(variance))]
    rows = np.transpose([*numbers, counted.studentised]).tolist()
    return [[area * unit_area, int(sites), *row] for area, sites, row in zip(*counted[:2], rows, strict=True)]


def _weight_rows(study: Study) -> Iterator[list[Any]]:
    for layer in study.product.model.layers:
        blank = [[area * study.unit_area, 0, *[None] * (len(_TABLE) - 2)] for area in layer.areas]
        table = _table(layer.counted, study.unit_area) if layer.counted else blank
        for name, row, *used in zip(class_names(layer), table, layer.weights, np.sqrt(layer.variances), strict=True):
            yield [layer.steps.layer.name, name, *row, *used]


def _cut_rows(study: Study) -> Iterator[list[Any]]:
    for layer in study.product.model.layers:
        for index, row in enumerate(_table(layer.curve, study.unit_area) if layer.curve else []):
            yield [layer.steps.layer.name, layer.steps.numbers[index], *row, int(index == layer.cut)]


def _point_rows(study: Study) -> Iterable[Sequence[Any]]:
    points, fates = study.accounts.points, [FATES[fate] for fate in study.accounts.fates]
    return zip(points.numbers.tolist(), points.x.tolist(), points.y.tolist(), fates, strict=True)
