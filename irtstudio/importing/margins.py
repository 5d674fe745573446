"""Totals and averages that people add around a table of marks. They are known by their arithmetic."""

import re

import numpy as np

from irtstudio.data.text import TextColumn, parse_number
from irtstudio.importing.frame import Frame
from irtstudio.psychometrics.arrays import Floats
from irtstudio.results.findings import Finding

MOST_CLOSING_ROWS = 8
SAMPLE_ROWS = 3000
_FULL_MARKS = re.compile(r"(max(imum)?\.?|full|out of|possible)( \w+)?|(points|marks)( possible| available)?", re.I)


def without_summary_rows(frame: Frame) -> Frame:
    """Sets aside a first row of full marks, and closing rows that summarize the rows above them."""
    numeric = [column for column in frame.columns.values() if _is_marks(column)]
    if len(frame) < 4 or not numeric:
        return frame
    ends = range(max(len(frame) - MOST_CLOSING_ROWS, 3), len(frame))
    if _FULL_MARKS.fullmatch(_label(frame, 0)):
        tops = [(parse_number(c[0]), np.nanmax(c.label_numbers)) for c in numeric]
        if all(not first < top for first, top in tops):
            return without_summary_rows(_drop(frame, 0, "the full marks"))
    for first in ends:
        closing = range(first, len(frame))
        # A person's row of letters has a number or two that could match by chance, such as the identifier.
        if sum(bool(column[first]) for column in frame.columns.values()) > 2 * len(numeric):
            continue
        if all(
            _summarizes(numeric, first, row) or (row > first and _is_extreme(numeric, first, row)) for row in closing
        ):
            for _ in closing:
                frame = _drop(frame, first, "a summary of the rows above")
            break
    return frame


def _is_marks(column: TextColumn) -> bool:
    return len(column.labels) < 500 and column.counts[np.isfinite(column.label_numbers)].sum() >= 0.02 * len(column) + 2


def _label(frame: Frame, row: int) -> str:
    cells = (column[row] for column in frame.columns.values())
    return next((cell for cell in cells if cell and np.isnan(parse_number(cell.rstrip("%")))), "")


def _drop(frame: Frame, row: int, what: str) -> Frame:
    label = f" ({_label(frame, row)})" if _label(frame, row) else ""
    finding = Finding(
        "note", f"{frame.place(row)}{label} holds {what}, so it was not counted as a person.", personal=label
    )
    return frame.set_aside(frame.row(row), what).noting(finding)


def _above(column: TextColumn, first: int) -> tuple[Floats, Floats]:
    """The numbers in the rows before `first`, and how often each occurs."""
    counts = column.counts - np.bincount(column.codes[first:], minlength=len(column.labels))
    known = np.isfinite(column.label_numbers) & (counts > 0)
    return column.label_numbers[known], counts[known].astype(float)


def _summarizes(columns: list[TextColumn], first: int, row: int) -> bool:
    """Whether one statistic, as rounded, gives the row, and the row could not be anybody's answers."""
    matches, foreign = [], 0
    for column in columns:
        text = column[row].rstrip("% ")
        shown, (values, counts) = parse_number(text), _above(column, first)
        if np.isnan(shown) or not len(values):
            continue
        total, n = values @ counts, counts.sum()
        squares = (values - total / n) ** 2 @ counts
        means = total / n, total / first, total / n / max(values.max(), 1)
        spreads = np.sqrt(squares / n), np.sqrt(squares / max(n - 1, 1))
        statistics = np.array([total, n, *means, *(100 * mean for mean in means), *spreads])
        decimals = len(re.split(r"[.,]", text)[1]) if re.search(r"[.,]", text) else 0
        matches.append(np.abs(statistics - shown) <= 0.5001 * 10.0 ** -min(decimals, 9))
        foreign += shown not in values
    enough = len(matches) >= max(len(columns) / 2, 2) and foreign >= len(matches) / 2
    return bool(enough and np.mean(matches, axis=0).max() >= 0.8)


def _is_extreme(columns: list[TextColumn], first: int, row: int) -> bool:
    pairs = [(parse_number(column[row]), _above(column, first)[0]) for column in columns]
    pairs = [(shown, values) for shown, values in pairs if np.isfinite(shown) and len(values)]
    return bool(pairs) and any(all(shown == end(values) for shown, values in pairs) for end in (np.min, np.max))


def total_columns(columns: dict[str, TextColumn]) -> set[str]:
    """The numeric columns that are a sum, a mean or a percentage of others."""
    if len(columns) < 3:
        return set()
    rows = len(next(iter(columns.values())))
    sample = np.linspace(0, rows - 1, min(rows, SAMPLE_ROWS)).astype(int)
    marks = np.nan_to_num(np.array([c.label_numbers[c.codes[sample]] for c in columns.values()]).T)
    levels = np.array([len(np.unique(column)) for column in marks.T])
    # A random mix of the rows stands for a whole column, so sums of neighbours are compared in one step.
    signature = np.random.default_rng(0).integers(1, 2**20, len(marks)) @ np.rint(marks.clip(-1e5, 1e5) * 100).astype(
        np.int64
    )
    is_total = np.zeros(len(columns), dtype=bool)
    suspects = [j for j in np.argsort(marks.sum(axis=0), kind="stable") if levels[j] > 2 or marks[:, j].max() > 1]
    for j in suspects:
        parts = np.flatnonzero(~is_total & (marks.max(axis=0) <= marks[:, j].max()) & (np.arange(len(columns)) != j))
        running = np.concatenate([[0], np.cumsum(signature[parts])])
        ends = {int(value): index for index, value in enumerate(running)}
        runs = [(start, ends.get(int(value + signature[j]), 0)) for start, value in enumerate(running)]
        # In a handful of rows some run of columns adds up by chance; only the whole test is believed.
        shortest = 2 if len(marks) >= 12 else max(len(parts), 2)
        is_total[j] = any(
            np.count_nonzero(signature[parts[start:end]]) >= 2 and end - start >= shortest for start, end in runs
        )
    wide = (levels > max(np.median(levels), 2)) & ~is_total
    for j in np.flatnonzero(wide)[np.argsort(-levels[wide], kind="stable")][:30]:
        others = np.flatnonzero(~is_total & (levels <= levels[j]) & (np.arange(len(columns)) != j))
        if len(marks) > len(others) + 10 and len(others) <= 400:
            centred = marks - marks.mean(axis=0)
            gram = centred[:, others].T @ centred[:, others] + 1e-6 * np.eye(len(others))
            weights = np.linalg.solve(gram, centred[:, others].T @ centred[:, j])
            left = ((centred[:, j] - centred[:, others] @ weights) ** 2).sum() / (len(marks) - len(others))
            is_total[j] = (
                left < 2e-3 * centred[:, j].var() and (np.abs(weights) > 0.1 * np.abs(weights).max()).sum() > 1
            )
        elif len(marks) >= 8 and (total := marks[:, others[~wide[others]]].sum(axis=1)).var() > 0:
            is_total[j] = np.corrcoef(total, marks[:, j])[0, 1] > 0.998
    return {name for name, total in zip(columns, is_total, strict=True) if total}
