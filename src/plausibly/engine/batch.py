"""Scoring columns of answers: in blocks, on every core."""

import os
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from plausibly.arrays import Array
from plausibly.engine.answers import Slot
from plausibly.engine.inputs import Refusal
from plausibly.engine.plan import Evaluation, Plan
from plausibly.errors import Contradiction, PlausiblyError
from plausibly.spelling import did_you_mean, listing, quoted

OnContradiction = Literal["raise", "nan"]
_LARGE_BLOCK = 30 << 20


def cores() -> int:
    """The cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def match_columns(plan: Plan, headers: Iterable[object], unknown: Iterable[str] = ()) -> dict[Any, Slot]:
    """The headers that answer inputs. Every input needs one, unless `unknown` names it."""
    questionnaire = plan.questionnaire
    absent = {questionnaire.slot(name).row for name in ([unknown] if isinstance(unknown, str) else unknown)}
    every = list(headers)
    found = [(header, slot) for header in every if (slot := questionnaire.find(str(header)))]
    by_row: dict[int, Any] = {}
    for header, slot in found:
        if slot.row in by_row:
            both = f"{quoted(by_row[slot.row])} and {quoted(header)}"
            raise PlausiblyError(f"The columns {both} both answer {quoted(slot.input.name)}. Rename one.")
        by_row[slot.row] = header
    answered = absent | set(by_row)
    if missing := [i.name for row, i in enumerate(plan.inputs.values()) if i.is_evidence and row not in answered]:
        spare = {str(header) for header in every} - {str(header) for header, _ in found}
        raise PlausiblyError(
            f"There is no column for {listing(map(quoted, missing))}.{did_you_mean(missing[0], sorted(spare))} "
            "Rename the column, or say that the input is absent: --unknown NAME, or unknown=[NAME] in Python."
        )
    return {header: slot for header, slot in found if slot.row not in absent}


def output_names(plan: Plan) -> list[str]:
    """The columns that scoring gives: each conclusion, followed by its details."""
    return [name for conclusion in plan.conclusions for name in plan.method.scored_columns(conclusion)]


def write_outputs(evaluation: Evaluation, out: Array) -> None:
    """Fill a row of `out` for each of `output_names`."""
    fields = evaluation.plan.method.scored_details
    out[:: len(fields) + 1] = evaluation.values
    for offset, field in enumerate(fields, 1):
        out[offset :: len(fields) + 1] = evaluation.detail(field)


def evaluate_columns(
    plan: Plan,
    columns: Mapping[int, Array],
    cases: int,
    visit: Callable[[slice, Evaluation], None],
    threads: int | None = None,
) -> None:
    """Evaluate encoded columns, keyed by input row, and hand each block to `visit`, from any thread."""

    def work(start: int) -> None:
        block = slice(start, min(start + plan.block_size, cases))
        answers = np.empty((len(plan.inputs), block.stop - start))
        for row in range(len(answers)):
            answers[row] = columns[row][block] if row in columns else np.nan
        visit(block, plan.evaluate(answers))

    # Once glibc has freed one large block it keeps smaller ones, instead of faulting them in again for each block.
    np.empty(_LARGE_BLOCK, dtype=np.uint8)
    _in_parallel(work, range(0, cases, plan.block_size), threads or cores())


def _in_parallel(work: Callable[[int], None], starts: Sequence[int], threads: int) -> None:
    if min(threads, len(starts)) < 2:
        for start in starts:
            work(start)
        return
    pool = ThreadPoolExecutor(threads)
    try:
        for _ in pool.map(work, starts):
            pass
    finally:
        pool.shutdown(cancel_futures=True)


def score_arrays(
    plan: Plan,
    data: Mapping[Any, Any],
    unknown: Iterable[str] = (),
    on_contradiction: OnContradiction = "raise",
    threads: int | None = None,
) -> dict[str, Array]:
    """An array for each of `output_names`, from arrays of one shape. A single answer holds for every case."""
    skipping = skips_contradictions(on_contradiction)
    slots = match_columns(plan, data, unknown)
    arrays = as_arrays({header: data[header] for header in slots or data})
    shape = common_shape(arrays)
    cases = int(np.prod(shape))
    columns = {s.row: np.broadcast_to(_encoded(s, h, arrays[h]), cases) for h, s in slots.items()}
    names = output_names(plan)
    out = np.empty((len(names), cases))

    def visit(block: slice, evaluation: Evaluation) -> None:
        if not skipping and evaluation.contradictory.any():
            case = int(evaluation.contradictory.argmax())
            raise Contradiction(
                f"{_case(block.start + case, shape)}: {evaluation.contradiction(case)} "
                'To go on, with NaN for such cases, pass on_contradiction="nan".'
            )
        write_outputs(evaluation, out[:, block])

    evaluate_columns(plan, columns, cases, visit, threads)
    return {name: values.reshape(shape) for name, values in zip(names, out, strict=True)}


def skips_contradictions(on_contradiction: str) -> bool:
    if on_contradiction not in ("raise", "nan"):
        raise PlausiblyError(f'on_contradiction is "raise" or "nan", not {quoted(on_contradiction)}.')
    return on_contradiction == "nan"


def common_shape(arrays: Mapping[Any, Any]) -> tuple[int, ...]:
    """The one shape of some columns. A single answer fits any shape."""
    shapes = {array.shape: header for header, array in arrays.items() if array.ndim}
    if len(shapes) > 1:
        found = listing(f"{quoted(header)} has {shape}" for shape, header in shapes.items())
        raise PlausiblyError(f"The columns must have one shape, but {found}.")
    return next(iter(shapes), ())


def as_arrays(data: Mapping[Any, Any]) -> dict[Any, NDArray[Any]]:
    """Columns of answers as arrays. They are matched by position, so pandas columns must share their index."""
    indexes = [column.index for column in data.values() if hasattr(column, "iloc")]
    if not all(index.equals(indexes[0]) for index in indexes):
        raise PlausiblyError("These pandas columns have different indexes. Put them in one DataFrame first.")
    return {header: as_array(header, answers) for header, answers in data.items()}


def as_array(header: object, answers: Any) -> NDArray[Any]:
    """A column of answers as an array, with nothing reinterpreted."""
    if isinstance(answers, np.ma.MaskedArray):
        blank: Any = np.nan if answers.dtype.kind in "fiu" else None
        return np.where(np.ma.getmaskarray(answers), blank, answers.data)
    if hasattr(answers, "__array__"):
        return np.asarray(answers)
    # NumPy would turn the False in [0.5, False] into 0, which is not "no" on every scale.
    try:
        array = np.array(answers, dtype=object)
    except ValueError:
        raise PlausiblyError(f"The answers for {quoted(header)} do not form an array.") from None
    return array.astype(np.float64) if set(map(type, array.flat)) == {float} else array


def _encoded(slot: Slot, header: object, array: NDArray[Any]) -> Array:
    answers = array.reshape(-1)
    values, refused, unlisted = slot.input.encode_column(answers, slot.form)
    if refused is not None:
        case = int(refused.argmax())
        try:
            slot.input.encode(answers[case], slot.form)
        except Refusal as reason:
            raise PlausiblyError(f"{_case(case, array.shape)} of {quoted(header)}: {reason}") from None
        raise PlausiblyError(f"{_case(case, array.shape)} of {quoted(header)}: {answers[case]} is out of range.")
    if unlisted is not None:
        warnings.warn(slot.input.unlisted_note(answers[unlisted.argmax()], int(unlisted.sum())), stacklevel=5)
    return values


def _case(flat: int, shape: tuple[int, ...]) -> str:
    return f"Case {tuple(map(int, np.unravel_index(flat, shape))) if len(shape) > 1 else flat}"
