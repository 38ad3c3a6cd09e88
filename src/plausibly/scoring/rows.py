"""One row of a table as a case for `run`."""

from pathlib import Path

import numpy as np

from plausibly.engine import Plan
from plausibly.errors import PlausiblyError
from plausibly.files import StrPath
from plausibly.scoring.cells import answer_in, encode_cells
from plausibly.scoring.parts import ScoredPart
from plausibly.scoring.scorer import ScoreOptions
from plausibly.tables.datasets import Part
from plausibly.tables.grid import place
from plausibly.tables.layout import AUTOMATIC, ReadOptions


def row_answers(
    plan: Plan, path: StrPath, row: int, unknown: tuple[str, ...] = (), reading: ReadOptions = AUTOMATIC
) -> dict[str, object]:
    """The answers in a row, numbered as a spreadsheet and our messages number it.

    Run them with `given=False`, since a table never inherits the GIVEN lines.
    """
    part = ScoredPart(plan, Part(Path(path), Path()), ScoreOptions(unknown=tuple(unknown)), reading)
    table, numbers = part.table, []
    for block in table.blocks_with_faults():
        numbers += [block.numbers[0], block.numbers[-1]]
        if (found := np.flatnonzero(block.numbers == row)).size:
            break
    else:
        span = f"Its cases are in rows {numbers[0]} to {numbers[-1]}." if numbers else "It has no cases."
        raise PlausiblyError(f"{path} has no case in row {row}. {span}")
    position = int(found[0])
    if position in block.faults:
        raise PlausiblyError(f"{place(table.source, row)}: {block.faults[position]}")
    cells = part.cells(block.frame.slice(position, 1))
    answers = {}
    for header, slot in part.scorer.slots.items():
        column, cell, refusal = encode_cells(slot, cells[header], table.style)
        if column.refused is not None:
            raise PlausiblyError(f"{place(table.source, row, header)}: {refusal(cell(0))}")
        answers[header] = answer_in(slot, cell(0), table.style)
    return answers
