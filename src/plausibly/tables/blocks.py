"""What every format's streaming reader gives: a table, and its rows in blocks."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field
from math import ceil
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from plausibly.errors import PlausiblyError
from plausibly.tables.columns import read_numbers
from plausibly.tables.grid import find_column, place
from plausibly.tables.layout import unique_names
from plausibly.tables.numbers import NumberStyle, TwoWayNumber

BLOCK_CELLS = 1_000_000


@dataclass(frozen=True)
class Block:
    """Consecutive rows of a table."""

    frame: pl.DataFrame
    """The cells as they were. From CSV every column is text, and an empty cell is null."""
    numbers: NDArray[np.int64]
    """Each row's number as a spreadsheet shows it. Parquet rows count from 1."""
    progress: float = 1.0
    """The share of the file that has been read."""
    faults: dict[int, str] = field(default_factory=dict)
    """By position in the block, why a row does not fit the header."""
    originals: dict[str, list[Any]] = field(default_factory=dict)
    """The values of each column that mixes types, and so is text or floats in the frame."""

    def split(self, most_rows: int) -> Iterator["Block"]:
        """The same rows in blocks of about one size."""
        size = ceil(len(self.numbers) / ceil(len(self.numbers) / most_rows))
        for start in range(0, len(self.numbers), size):
            rows = slice(start, start + size)
            faults = {row - start: why for row, why in self.faults.items() if start <= row < rows.stop}
            originals = {name: values[rows] for name, values in self.originals.items()}
            yield Block(self.frame.slice(start, size), self.numbers[rows], self.progress, faults, originals)


class Table(ABC):
    """A table whose header has been found, and whose rows can be read any number of times."""

    def __init__(self, source: str, header: list[str], style: NumberStyle) -> None:
        self.source = source
        self.header = header
        """The header's cells as they were written."""
        self.columns = unique_names(header)
        """The frames' column names: the header, with a name for each empty or repeated cell."""
        self.style = style
        self.schema = pl.Schema(dict.fromkeys(self.columns, pl.String))

    @abstractmethod
    def blocks_with_faults(self) -> Iterator[Block]:
        """`blocks`, leaving the rows that do not fit the header to the caller."""

    def blocks(self) -> Iterator[Block]:
        """The rows that are not empty, in flat memory. A row that does not fit the header is refused."""
        for block in self.blocks_with_faults():
            if block.faults:
                first = min(block.faults)
                raise PlausiblyError(f"{self.where(block, first)}: {block.faults[first]}")
            yield block

    def whole(self) -> Block:
        """Every row, in one block."""
        frames, numbers = [pl.DataFrame(schema=self.schema)], [np.empty(0, np.int64)]
        for block in self.blocks():
            frames.append(block.frame)
            numbers.append(block.numbers)
        return Block(pl.concat(frames), np.concatenate(numbers))

    def column(self, *names: str) -> str | None:
        """The frames' name for the first of `names` that the header has, in any letter case."""
        position = find_column(self.source, self.header, names)
        return None if position is None else self.columns[position]

    def where(self, block: Block, position: int, column: str | None = None) -> str:
        """The start of a message: "cases.csv, row 200001, column 'age'"."""
        return place(self.source, int(block.numbers[position]), column)

    def numbers(self, block: Block, column: str) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
        """A column's numbers, with NaN elsewhere, and a mask of the cells that hold other text.

        A number that could be read two ways is refused with its place.
        """
        cells = block.frame.get_column(column)
        read = read_numbers(cells, self.style)
        two_way = [code for code, word in enumerate(read.words) if isinstance(word.number, TwoWayNumber)]
        if two_way:
            first = int(np.isin(read.codes, two_way).argmax())
            error = read.words[read.codes[first]].number
            raise PlausiblyError(f"{self.where(block, int(read.positions[first]), column)}: {error}")
        values, other = read.values.copy(), np.zeros(len(cells), bool)
        values[read.positions] = np.array([word.number for word in read.words], float)[read.codes]
        is_text = [word.number is None and bool(word.text.strip()) for word in read.words]
        other[read.positions] = np.array(is_text, bool)[read.codes]
        return values, other


def rows_in_a_block(width: int) -> int:
    """How many rows of this width make a block."""
    return min(max(BLOCK_CELLS // max(width, 1), 64), 200_000)
