"""What `learn`, `fit` and `evaluate` found, as documents."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from plausibly.document import Block, Code, Document, Figure, Heading, Inline, Notice, Paragraph, Table, significant
from plausibly.learning.audit import Part
from plausibly.learning.trial import Quality
from plausibly.spelling import listing, quoted

if TYPE_CHECKING:
    from plausibly.learning.assessment import Assessment
    from plausibly.learning.learner import Learned
    from plausibly.learning.tuning import Tuned

_MEASURES = {"accuracy": "Accuracy", "auc": "AUC", "brier": "Brier score", "log_loss": "Log loss"}
_LISTED = 15
#: With more classes than this, the confusion matrix numbers its columns.
_NAMED_COLUMNS = 5


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _qualities(columns: Mapping[str, Quality]) -> Table:
    rows = [["Cases", *(f"{quality.cases:,}" for quality in columns.values())]]
    for field, name in _MEASURES.items():
        values = [getattr(quality, field) for quality in columns.values()]
        if any(value is not None for value in values):
            rows.append([name, *("—" if value is None else f"{value:.4f}" for value in values)])
    return Table(["", *columns], rows)


def _shortened(table: Table, most: int = _LISTED) -> Iterator[Block]:
    yield Table(table.header, table.rows[:most], table.align)
    if len(table.rows) > most:
        yield Paragraph(f"And {len(table.rows) - most:,} more.")


def learning_document(learned: "Learned", seen: Quality, held_out: Quality | None) -> Document:
    sizes = f"{_counted(len(learned.plan.network.links), 'rule')} on {_counted(len(learned.inputs), 'column')}"
    concluded = listing(map(quoted, learned.conclusions))
    blocks: list[Block] = [Paragraph(f"The {learned.method} base has {sizes}. It concludes {concluded}.")]
    by_reason: dict[str, list[str]] = {}
    for name, reason in learned.left_out.items():
        by_reason.setdefault(reason, []).append(quoted(name))
    blocks += [Paragraph(f"Left out ({reason}): {', '.join(names)}.") for reason, names in by_reason.items()]
    blocks.append(_qualities({"Learned from": seen} | ({"Held out": held_out} if held_out else {})))
    if not held_out:
        blocks.append(Paragraph("Cases that it was learned from flatter a base. For held-out figures, add --folds 5."))
    return Document("", blocks)


def tuning_document(tuned: "Tuned") -> Document:
    blocks: list[Block] = [Heading("On held-out cases"), _qualities({"Before": tuned.before, "After": tuned.after})]
    blocks.append(Heading("What moved most"))
    rows = [[move.name, str(move.line), move.before, move.after] for move in tuned.moves]
    blocks += _shortened(Table(["Number", "Line", "Before", "After"], rows)) if rows else [Paragraph("Nothing moved.")]
    return Document("", blocks)


def assessment_document(found: "Assessment", title: str = "", figures: Mapping[str, Figure] | None = None) -> Document:
    """With `figures`, it is a page that stands alone."""
    drawn = figures or {}
    blocks: list[Block] = [Notice(note) for note in found.notes if figures is not None]
    blocks += [_qualities({found.method: found.quality}), Paragraph(_reading(found))]
    blocks += [drawn["ranking"]] if "ranking" in drawn else []
    blocks += [Heading("Confusion matrix"), *_confusion(found, drawn.get("confusion"))]
    if found.calibration:
        subject = quoted(found.positive) if found.positive else "the leading class"
        bands = [
            [f"{low:.1f} to {high:.1f}", f"{cases:,}", f"{predicted:.3f}", f"{observed:.3f}"]
            for low, high, cases, predicted, observed in found.calibration
        ]
        blocks += [Heading("Calibration"), Paragraph(f"The probability of {subject}, beside how often it was so.")]
        blocks += [drawn["calibration"]] if "calibration" in drawn else []
        blocks.append(Table(["Probability", "Cases", "Predicted", "Observed"], bands))
    loss = "Log loss" if found.log_loss is not None else "Squared error"
    most = _LISTED if figures is None else 200
    blocks += [Heading("Rules that never fire"), *_parts(found.never_fired, None, most)]
    blocks += [Heading("Rules that hurt"), *_parts(found.harmful, f"{loss} saved without it", most)]
    rows = [[str(m.row), m.actual, m.predicted, significant(m.value, 3)] for m in found.worst]
    valued = found.conclusions[0] if len(found.conclusions) == 1 else "the prediction"
    worst = Table(["Row", "Actual", "Predicted", f"Value of {valued}"], rows, "rll")
    blocks += [Heading("Worst cases"), worst if rows else Paragraph("No case is wrong.")]
    return Document(title, blocks)


def _reading(found: "Assessment") -> str:
    text = f"Always naming the commonest class would give an accuracy of {found.baseline:.4f}."
    if len(found.conclusions) == 1:
        bar = 0 if found.log_loss is None else 0.5
        text += f" A case is taken for {quoted(found.positive)} where {quoted(found.conclusions[0])} is above {bar}."
    if found.log_loss is None:
        text += " Certainty factors are not probabilities, so they have no Brier score, log loss or calibration."
    return text


def _confusion(found: "Assessment", figure: Figure | None) -> Iterator[Block]:
    numbered = len(found.classes) > _NAMED_COLUMNS
    names = [f"{place} {name}" if numbered else name for place, name in enumerate(found.classes, 1)]
    header = [str(place) for place in range(1, len(names) + 1)] if numbered else names
    rows = [[name, *(f"{n:,}" if n else "·" for n in row)] for name, row in zip(names, found.confusion, strict=True)]
    yield figure or Table(["Actual \\ predicted", *header], rows)


def _parts(parts: Sequence[Part], gain: str | None, most: int) -> Iterator[Block]:
    if not parts:
        yield Paragraph("None.")
        return
    rows: list[list[Inline]] = [
        [str(p.line), p.name, *([f"{p.gain:.4f}"] if gain else []), Code(p.text)] for p in parts
    ]
    header = ["Line", "Name", *([gain] if gain else []), "Rule"]
    yield from _shortened(Table(header, rows, "rlrl" if gain else "rll"), most)
