"""What each column of a table is for: names, sets, masses, weights or remarks."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

from plausibly.errors import PlausiblyError
from plausibly.fusion import sets, wording
from plausibly.fusion.wording import Notes
from plausibly.spelling import did_you_mean, listing, quoted
from plausibly.tables.grid import Grid
from plausibly.tables.layout import Row
from plausibly.tables.numbers import NumberStyle

TOLERANCE = 0.001 + 1e-12
"""How far from 1 a total of rounded masses may be."""

_WORDS = {
    "source": "source sensor evidence expert witness classifier criterion attribute name id no # index "
    "unnamed0 sourceid sourcename sensorid sensorname 传感器 证据 证据源 证据体 信源 来源 专家 指标 名称 编号 序号",
    "set": "set subset focal focalset focalelement proposition hypothesis hypotheses 焦元 命题 假设 集合 子集",
    "mass": "mass m value bba bpa belief 质量 值 基本概率 概率分配 基本概率分配 基本概率赋值 信度",
    "weight": "weight importance 权重 权值",
    "reliability": "reliability 可靠性 可靠度 可信度",
    "discount": "discount discountrate discountfactor 折扣 折扣率 折扣系数 折扣因子",
    "quality": "confidence accuracy trust credibility 置信度 准确率",
    "summary": "total sum σ rowtotal grandtotal 合计 总和 总计",
    "remark": "note comment remark description 备注 说明",
    "time": "time time(s) time(ms) timestamp datetime 时间 时刻",
}
_ROLES = {word: role for role, words in _WORDS.items() for word in words.split()}
_RESULT_ROWS = {"mean", "average", "fused", "combined", "result", "dempster", "平均", "平均值", "融合", "融合结果"}
_BLANKS = {"", "-", "–", "—", "−", "/"}
_ANY_STYLE = NumberStyle("decimal", "decimal")


@lru_cache(maxsize=1024)
def role_of(heading: str) -> str | None:
    """What a heading's word says that its column holds."""
    word = re.sub(r"[\s_.:-]|\(%\)", "", heading.casefold())
    return _ROLES.get(word) or (_ROLES.get(word.removesuffix("s")) if len(word) > 3 else None)


def is_blank(cell: str) -> bool:
    return cell in _BLANKS


def is_number(cell: str) -> bool:
    return _ANY_STYLE.read(cell) is not None


def is_summary(name: str) -> bool:
    """Whether a source's name shows that it was worked out from the others."""
    return role_of(name) == "summary" or name.casefold() in _RESULT_ROWS


def header_score(cells: Sequence[str]) -> int:
    """How much a row looks like the header of a table of masses."""
    cells = _rejoined(cells)
    if numbers := [cell for cell in cells if is_number(cell)]:
        return int(all(map(str.isdigit, numbers)) and role_of(cells[0]) in ("source", "set"))
    filled = list(filter(None, cells))
    return sum(bool(role_of(cell)) or sets.take_apart(cell).marked for cell in filled) if len(filled) > 1 else 0


def _rejoined(cells: Sequence[str]) -> list[str]:
    """Cells with each {A,B} that was typed without quotes in one piece again."""
    joined: list[str] = []
    is_open = False
    for cell in cells:
        if is_open:
            joined[-1] += f",{cell}"
        else:
            joined.append(cell)
        is_open = sets.is_open(cell) or (is_open and not any(bracket in cell for bracket in "})]｝）"))
    return list(cells) if is_open else joined


def tidied(grid: Grid, notes: Notes) -> Grid:
    """The table without repeated headers and footnotes, and with its header's sets whole."""
    header, rows = _rejoined(grid.header), [row for row in grid.rows if row.cells != grid.header]
    while rows and sum(map(bool, rows[-1].cells)) == 1 and rows[-1].cells[0] and not is_number(rows[-1].cells[0]):
        if len(rows[-1].cells[0].split()) < 2 and rows[-1].cells[0].isascii():
            break
        notes.add(wording.ROWS_SKIPPED, str(rows.pop().number))
    if not rows:
        raise PlausiblyError(f"{grid.source} has no rows of masses under its header.")
    if any(is_number(cell) and not cell.isdigit() for cell in header):
        raise PlausiblyError(f"{grid.source} needs a header that names the sets, such as: source, A, B, A|B, Θ")
    for row in rows:
        if any(row.cells[len(header) :]):
            raise PlausiblyError(f"{grid.where(row)}: there are more cells than the header's {len(header)}.")
    return replace(grid, header=header, rows=[Row(row.number, row.cells[: len(header)]) for row in rows])


@dataclass
class Columns:
    """Positions in a table."""

    named: dict[str, int] = field(default_factory=dict)
    """Those of "item", "source", "set", "weight" and "reliability" that the table has."""
    numbers: list[int] = field(default_factory=list)
    texts: list[int] = field(default_factory=list)


def without(grid: Grid, names: Sequence[str]) -> Grid:
    """The table as if it had no columns of these names."""
    if not (dropped := {_find(grid, name) for name in names}):
        return grid

    def kept(cells: list[str]) -> list[str]:
        return [cell for position, cell in enumerate(cells) if position not in dropped]

    return replace(grid, header=kept(grid.header), rows=[Row(row.number, kept(row.cells)) for row in grid.rows])


def sort_columns(grid: Grid, by: str | None, source: str | None) -> Columns:
    columns = Columns({role: _find(grid, name) for role, name in (("item", by), ("source", source)) if name})
    if len(set(columns.named.values())) < len(columns.named):
        raise PlausiblyError("--by and --source name the same column.")
    for position, heading in enumerate(grid.header):
        cells = {row.cells[position] for row in grid.rows} - _BLANKS
        role, numeric = role_of(heading), not cells or any(map(is_number, cells))
        if position in columns.named.values() or role in ("summary", "remark") or not (heading or cells):
            continue
        if role == "discount":
            raise PlausiblyError(
                f"{grid.source}: {quoted(heading)} could be the share to keep or the share to drop. "
                "Give the share to keep, in a column called reliability."
            )
        if role in ("quality", "time") and numeric and every_row_is_whole(grid, position):
            role = None
        if role == "quality" and numeric:
            raise PlausiblyError(
                f"{grid.source}: {quoted(heading)} could be a reliability or a hypothesis. Head it reliability or "
                f"{{{heading}}}, or pass over it with --ignore {quoted(heading)}."
            )
        if role in ("weight", "reliability") or (role == "set" and role not in columns.named):
            if columns.named.setdefault(role, position) != position:
                raise PlausiblyError(f"{grid.source} has two columns of {role}. Remove one.")
        elif role == "time" or (numeric and (role == "source" or not heading) and _are_names(grid, position)):
            columns.texts.append(position)
        else:
            (columns.numbers if numeric or sets.take_apart(heading).marked else columns.texts).append(position)
    return columns


def is_whole(total: float) -> bool:
    return abs(total - 1) <= TOLERANCE or abs(total / 100 - 1) <= TOLERANCE


def every_row_is_whole(grid: Grid, position: int) -> bool:
    """Whether the numbers of each row, or those from this column on, add to 1: a sign that it holds masses."""
    rows = ([_ANY_STYLE.read(cell) or 0 for cell in row.cells] for row in grid.rows)
    return all(is_whole(sum(numbers[position:])) or is_whole(sum(numbers)) for numbers in rows)


def _are_names(grid: Grid, position: int) -> bool:
    """Whole numbers may be names, but a hypothesis too may be called "sensor" or "No"."""
    numbered = [row.cells for row in grid.rows if is_number(row.cells[position])]
    if not all(cells[position].isdigit() for cells in numbered):
        return False
    # As masses, they would have to leave room for the rest of their row.
    totals = [sum(_ANY_STYLE.read(cell) or 0 for cell in cells) for cells in numbered]
    return not totals or (max(totals) > 1.01 and not all(abs(total - 100) < 0.2 for total in totals))


def _find(grid: Grid, name: str) -> int:
    position = grid.column(name)
    if position is None:
        raise PlausiblyError(
            f"{grid.source} has no column {quoted(name)}.{did_you_mean(name, grid.header)} "
            f"It has {listing(grid.header)}."
        )
    return position
