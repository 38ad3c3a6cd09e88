"""A fusion for other programs: as JSON, and as rows of a table."""

from math import isnan
from typing import Any

from plausibly.belief import Frame
from plausibly.belief.display import reading_order
from plausibly.errors import PlausiblyError
from plausibly.fusion.outcomes import MOST_SET_ROWS, Fusion, Item, Outcome, by_set
from plausibly.fusion.report import warnings

_MOST_CELLS = 50_000_000


def to_json(fusion: Fusion) -> dict[str, Any]:
    """The result; or for a grouped table, one such result for each of `items`."""
    evidence = fusion.evidence
    items = [_item(fusion, item) for item in fusion.items]
    notes = {"warnings": warnings(fusion), "notes": evidence.notes.lines("en")}
    if evidence.by is None:
        return items[0] | notes
    named = [{"item": item.name} | data for item, data in zip(fusion.items, items, strict=True)]
    return {"frame": list(evidence.frame), "by": evidence.by, "items": named} | notes


def _item(fusion: Fusion, item: Item) -> dict[str, Any]:
    frame = fusion.evidence.frame
    data = {"frame": list(frame), "rule": fusion.rules[0], "sources": [source.name for source in item.sources]}
    more: dict[str, Any] = {"vetoes": [veto._asdict() for veto in item.vetoes]}
    if len(item.outcomes) > 1:
        more["rules"] = {rule: _outcome(frame, outcome) for rule, outcome in item.outcomes.items()}
    if fusion.explained:
        more["left_out"] = {name: _outcome(frame, outcome) for name, outcome in item.left_out.items()}
    return data | _outcome(frame, item.outcome) | more


def _outcome(frame: Frame, outcome: Outcome) -> dict[str, Any]:
    data: dict[str, Any] = {"conflict": outcome.conflict, "high_conflict": outcome.high_conflict}
    if outcome.error:
        return data | {"error": str(outcome.error)}
    elements = zip(frame, outcome.bel, outcome.pl, outcome.pignistic, strict=True)
    return data | {
        "masses": [{"set": list(frame.subset(mask)), "mass": mass} for mask, mass in outcome.masses.items()],
        "elements": {
            label: {"bel": bel, "pl": pl, "pignistic": None if isnan(share) else share}
            for label, bel, pl, share in elements
        },
        "best": list(outcome.best),
    }


def to_rows(fusion: Fusion) -> tuple[list[str], list[list[Any]]]:
    """A header and rows: one for each set of a single result, or else one for each item and rule."""
    frame, by = fusion.evidence.frame, fusion.evidence.by
    if by is None and len(fusion.rules) == 1:
        outcome = fusion.items[0].outcome
        if len(outcome.masses) > MOST_SET_ROWS:
            raise _too_large(len(outcome.masses))
        rows = [[frame.name(mask), *figures, outcome.conflict] for mask, *figures in by_set(frame, outcome)]
        return ["set", "mass", "bel", "pl", "pignistic", "conflict"], rows
    results = [(item, rule, outcome) for item in fusion.items for rule, outcome in item.outcomes.items()]
    sets = sorted({mask for _, _, outcome in results for mask in outcome.masses}, key=reading_order)
    if len(results) * (len(sets) + 3 * len(frame)) > _MOST_CELLS:
        raise _too_large(len(sets))
    figures = [f"{label}_{name}" for name in ("pignistic", "bel", "pl") for label in frame]
    header = ["rule", "best", "conflict", *figures, *(f"m({frame.name(mask)})" for mask in sets), "problem"]
    rows = []
    for item, rule, outcome in results:
        numbers = [*outcome.pignistic, *outcome.bel, *outcome.pl, *(outcome.masses.get(mask, 0.0) for mask in sets)]
        rest = [*[None] * (len(header) - 4), str(outcome.error)] if outcome.error else [*numbers, None]
        rows.append([*[item.name] * (by is not None), rule, ", ".join(outcome.best) or None, outcome.conflict, *rest])
    return [by, *header] if by is not None else header, rows


def _too_large(sets: int) -> PlausiblyError:
    return PlausiblyError(f"{sets:,} focal sets make too large a table. Write JSON instead.")
