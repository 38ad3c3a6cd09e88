"""A study as a document, and in a few lines."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from plausibly.document import Block, Code, Document, Heading, Inline, Notice, Paragraph, Table, significant
from plausibly.maps import figures
from plausibly.maps.accounts import FATES
from plausibly.maps.fitting import LayerModel, fit, probability
from plausibly.maps.gaps import question, suspects
from plausibly.maps.grid import crs_name
from plausibly.maps.products import class_names
from plausibly.maps.study import Study
from plausibly.maps.validation import SIGNIFICANCE, STRONG_CORRELATION, Curve

_MOST_LISTED = 30
#: More standard deviations than this are unlikely to be chance.
_TELLING = 1.96


def summary(study: Study) -> list[str]:
    """The findings that matter most, a sentence each."""
    total, held_out = study.total, study.hold_out
    lines = [study.accounts.summary()]
    if study.product.predicts_sites:
        lines.append(f"The map predicts {total.predicted:,.1f} sites, and {total.observed:,} were observed.")
    held = f"{held_out.auc:.3f}" if held_out else "cannot be measured"
    lines.append(
        f"AUC: {study.success.auc:.3f} on the sites that were fitted; {held} on held-out blocks of {study.block:g} km."
    )
    if dependent := [f"{pair.first} and {pair.second}" for pair in study.pairs if pair.dependent]:
        more = f"; and {len(dependent) - 6} more pairs" * (len(dependent) > 6)
        lines.append(f"Layers that depend on each other: {'; '.join(dependent[:6])}{more}.")
    return lines


def cautions(study: Study) -> Iterator[str]:
    """What should be looked at before the map is trusted."""
    total = study.total
    if total.predicted > 1.15 * total.observed and study.settings.classical:
        yield (
            f"The weights predict {total.predicted / total.observed - 1:.0%} more sites than were observed, because "
            "the layers repeat each other. Use the map only to rank ground, or leave out --classical."
        )
    if study.hold_out is None:
        yield "Nothing could be held out: one colour of the checkerboard has no sites. Try a smaller --block."
    elif study.hold_out.auc - _TELLING * study.hold_out.auc_deviation <= 0.5:
        yield "The map finds held-out sites no better than chance might. It needs more sites or better layers."
    for layer, ends in zip(study.product.model.layers, study.survey.extremes, strict=True):
        name, curve = layer.steps.layer.name, layer.curve
        yield from (question(layer.steps.layer, mark) for mark in suspects(layer.steps.layer, ends))
        if not layer.counted:
            yield f"No site lies where {name} has data, so it gives no evidence."
        elif len(layer.weights) == 1:
            yield f"{name} has one class only, so it gives no evidence."
        elif (layer.sites - layer.areas).clip(0).sum() > 0.05 * total.observed:
            yield f"A class of {name} has more sites than unit cells, which distorts it. Try a smaller --unit-area."
        elif curve and -curve.studentised.min() > max(_TELLING, curve.studentised.max()):
            side, other = ("low", "descending") if layer.steps.kind == "ascending" else ("high", "ascending")
            yield f"The sites avoid the {side} values of {name}. Is it {other}?"


def report(study: Study) -> Document:
    blocks: list[Block] = [*map(Paragraph, summary(study)), *map(Notice, cautions(study))]
    for section in (_maps, _validation, _dependence, _weights, _points, _setting):
        blocks += section(study)
    return Document(f"Favourability map: {study.settings.target}", blocks)


def _maps(study: Study) -> Iterator[Block]:
    yield Heading("Maps")
    if study.product.predicts_sites:
        unit, prior = significant(study.unit_area, 4), significant(study.product.model.prior, 3)
        yield Paragraph(f"The posterior is the chance of a site in {unit} km². With no evidence, it is {prior}.")
    else:
        yield Paragraph(
            "Belief and disbelief are the support that ground is better or worse than average, and uncertainty is "
            "what the layers leave open. They rank ground, and are not the chance of a site."
        )
    for index, ((name, title), values) in enumerate(zip(study.product.maps.items(), study.sampled_maps(), strict=True)):
        caption: Inline = [f"{title} (", Code(f"{name}.tif"), ")." + " Dots are sites." * (not index)]
        yield figures.map_figure(study, values, caption, with_sites=not index)


def _validation(study: Study) -> Iterator[Block]:
    held_out = study.hold_out
    yield Heading("How well it finds sites")
    yield Paragraph(
        f"The ground was divided into a checkerboard of {study.block:g} km blocks. Each colour was mapped by a model "
        "whose cuts, weights and corrections came from the other alone. Quote the held-out figure: the fitted one "
        "flatters the map. An AUC of 0.5 is chance, and its deviation is too small where sites cluster. "
        "The last columns give the share of the sites that lie in the best part of the area."
    )
    shares = (0.05, 0.1, 0.2, 0.5)

    def row(name: str, sites: int, curve: Curve, auc: float, deviation: float) -> list[Inline]:
        return [name, f"{sites:,}", f"{auc:.3f} ± {deviation:.3f}", *(f"{curve.found_in(s):.0%}" for s in shares)]

    def own_row(name: str, sites: int, curve: Curve) -> list[Inline]:
        return row(name, sites, curve, curve.auc, curve.auc_deviation(sites))

    rows = [own_row("Fitted", study.training.site_count, study.success)]
    if held_out:
        rows.append(row("Held out", sum(held_out.sites), held_out.curve, held_out.auc, held_out.auc_deviation))
        rows += map(own_row, ("Held out, black blocks", "Held out, white blocks"), held_out.sites, held_out.curves)
    yield Table(["", "Sites", "AUC", *(f"Best {share:.0%}" for share in shares)], rows)
    yield figures.curves_figure(study.success, held_out.curve if held_out else None, "Success and hold-out curves.")


def _dependence(study: Study) -> Iterator[Block]:
    total, training = study.total, study.training
    yield Heading("Predicted and observed sites")
    yield Table(
        ["Test", "Observed", "Predicted", "Deviation", "z", "p"],
        [
            [
                "Agterberg–Cheng",
                f"{total.observed:,}",
                *(f"{number:,.1f}" for number in (total.predicted, total.deviation)),
                _signed(total.z),
                _chance(total.p),
            ]
        ],
    )
    if study.settings.classical:
        verdict = "is rejected" if total.p < SIGNIFICANCE else "is not rejected"
        yield Paragraph(f"The weights assume that the layers are independent. At the 5% level, that {verdict}.")
    else:
        plain = probability(fit(training, classical=True).logits(training.cells)) @ training.cell_areas
        yield Paragraph(
            "This model is corrected for dependence and calibrated to the observed number, so it passes the test by "
            f"design. Classical weights would predict about {plain:,.0f} sites."
        )
    if not study.pairs:
        return
    yield Heading("Layers that depend on each other")
    yield Paragraph(
        f"A pair is named if its weights have a correlation of {STRONG_CORRELATION} or more over the ground, or one "
        f"among the sites whose p is below {SIGNIFICANCE} divided by the number of pairs ({len(study.pairs):,})."
    )
    if dependent := [pair for pair in study.pairs if pair.dependent]:
        rows = [[*pair[:2], _signed(pair.on_ground), _signed(pair.among_sites), _chance(pair.p)] for pair in dependent]
        yield Table(["Layer", "Layer", "Over the ground", "Among the sites", "p"], rows, "ll")
    else:
        yield Paragraph("No pair does.")


def _weights(study: Study) -> Iterator[Block]:
    yield Heading("Weights")
    yield Paragraph(
        "W+, W− and the contrast C are the textbook's, counted where the layer has data, and s is a standard deviation."
        + " The weight on the map is shrunken where sites are few, and scaled by the layer's share, which is below 1 "
        "where other layers repeat it." * (not study.settings.classical)
    )
    for layer in study.product.model.layers:
        yield from _layer(study, layer)


def _layer(study: Study, layer: LayerModel) -> Iterator[Block]:
    yield Heading(f"{layer.steps.layer.name} ({layer.steps.kind})", 2)
    covered, counted = layer.areas.sum() / study.training.area, layer.counted
    text = f"It has data on {covered:.1%} of the area and at {layer.sites.sum():,.0f} of the sites."
    yield Paragraph(text + f" Its share is {layer.share:.2f}." * (not study.settings.classical))
    if not counted:
        return
    shown, names = list(range(len(layer.weights))), class_names(layer)
    if len(shown) > figures.MOST_BARS:
        size = layer.areas / layer.areas.sum() + layer.sites / layer.sites.sum()
        shown = sorted(np.argsort(-size, kind="stable")[: figures.MOST_BARS].tolist())
        yield Paragraph([f"These are the {len(shown)} of its {len(names):,} classes with the most area and sites."])
    if layer.steps.kind == "categorical":
        shown.sort(key=lambda index: -layer.weights[index])
    if layer.curve and len(layer.steps.numbers) > 1:
        yield figures.cuts_figure(layer, ["The weights at every cut (", Code("cuts.csv"), ")."])
    elif len(shown) > 2:
        yield figures.weights_figure(layer, shown, [names[i] for i in shown], "Bars are one standard deviation.")
    present, absent = counted.present, counted.absent
    columns = [present.value, present.variance**0.5, absent.value, absent.variance**0.5, counted.contrast.value]
    columns += [counted.studentised, layer.weights]
    yield Table(
        ["Class", "km²", "Sites", "W+", "s(W+)", "W−", "s(W−)", "C", "C/s(C)", "On the map"],
        [
            [
                names[i],
                _area(layer.areas[i] * study.unit_area),
                f"{layer.sites[i]:,.0f}",
                *(_signed(c[i]) for c in columns),
            ]
            for i in shown
        ],
    )


def _points(study: Study) -> Iterator[Block]:
    accounts, points = study.accounts, study.accounts.points
    yield Heading("Points")
    label = f"The column “{points.label}” told sites from other points." if points.label else "No label was used."
    yield Paragraph([f"{label} Every point is listed in ", Code("point_status.csv"), ", by its row or feature."])
    rows = []
    for fate, (name, count) in enumerate(accounts.counts.items()):
        numbers = points.numbers[accounts.fates == fate][:_MOST_LISTED].tolist() if name != FATES[-1] else []
        which = ", ".join(map(str, numbers)) + ", …" * (0 < len(numbers) < count)
        rows.append([name.capitalize(), f"{count:,}", which])
    yield Table(["", "Points", "Which"], [*rows, ["All", f"{len(accounts.fates):,}", ""]], "lrl")


def _setting(study: Study) -> Iterator[Block]:
    settings, grid = study.settings, study.stack.grid
    yield Heading("The study")
    cell = f"{significant(study.areas.uniform, 4)} km² each" if study.areas.uniform else "measured on the ellipsoid"
    rows = [
        ["Model", "Classical" if settings.classical else "Shrunken weights, corrected for dependence"],
        ["Layers", ", ".join(dict.fromkeys(Path(layer.label).name for layer in study.stack.layers))],
        ["Points", Path(study.points_file.path).name],
        ["Grid", f"{grid.height:,} × {grid.width:,} cells, {cell}, in {crs_name(grid.crs)}"],
        ["Study area", f"{_area(study.survey.area)} km² in {study.survey.cells:,} cells"],
        ["Unit cell", f"{significant(study.unit_area, 4)} km²"],
        *([name, Path(file).name] for name, file in (("Mask", settings.mask), ("Aligned to", settings.align)) if file),
    ]
    if settings.nodata:
        rows.append(["Marks of gaps", ", ".join(map(str, settings.nodata))])
    if study.survey.stride > 1:
        uses = "the pictures, curves, correlations and the deviation of the prediction"
        rows.append(["Sample", f"{len(study.survey.sample):,} cells, spread evenly, give {uses}"])
    yield Table(["Setting", "Value"], rows, "ll")


def _area(area: float) -> str:
    return f"{area:,.0f}" if area >= 1000 else significant(area, 4)


def _signed(number: float) -> str:
    return f"{round(number, 2) + 0.0:.2f}".replace("-", "−")


def _chance(p: float) -> str:
    return "< 0.0001" if p < 1e-4 else f"{p:.2g}"
