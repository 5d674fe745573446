"""Finds the table in a sheet: its header, and the rows that are not data."""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import numpy as np

from irtstudio.data.record import RowAccount, SourceFile
from irtstudio.data.text import TextColumn, name_key, parse_number, tidy
from irtstudio.errors import InputError, Remedy
from irtstudio.importing.frame import KEPT, Frame, line_ranges
from irtstudio.importing.recipe import Recipe
from irtstudio.importing.sheets import Sheet, read_sheets
from irtstudio.psychometrics.arrays import Bools, Ints
from irtstudio.psychometrics.progress import SILENT, Progress
from irtstudio.results.findings import Finding, counted, listing

HEADER_SEARCH = 40
UNNAMED = "Column"


def read_table(path: Path, needs: Collection[str] = ()) -> tuple[Frame, SourceFile]:
    """A small table with a header, such as a key or a bank.

    In a workbook it is on the first sheet that has a column with one of the names in `needs`.
    """
    sheets = read_sheets(path, Recipe(), SILENT, every_sheet=True)
    frames, refusals = [], []
    for sheet in sheets:
        try:
            frames.append(find_table(sheet, Recipe(short_rows=True)))
        except InputError as error:
            refusals.append(error)
            continue
        if any(column_key(name) in needs for name in frames[-1].columns):
            return frames[-1], sheet.file
    if not frames:
        raise InputError(str(refusals[0]))
    return frames[0], sheets[0].file


def column_key(name: str) -> str:
    """`b` for a column called `B` or, as in a report, `Difficulty (b)`."""
    key = name_key(name)
    return key[key.rindex("(") + 1 : -1] if "(" in key and key.endswith(")") else key


def find_table(sheet: Sheet, recipe: Recipe, progress: Progress = SILENT) -> Frame:
    columns, filled = [], np.zeros(len(sheet.lines), dtype=np.int32)
    for number, raw in enumerate(sheet.columns):
        progress(number / len(sheet.columns))
        columns.append(raw.mapped(tidy))
        filled += (columns[-1].labels != "")[columns[-1].codes]
    if not filled.any():
        raise InputError(f"{sheet.name} is empty. Export the data again, or choose another file.")
    skipped = np.isin(sheet.lines, recipe.skip_lines)
    header, start = _find_header(sheet, columns, np.where(skipped, 0, filled), recipe.header_line)
    index = np.arange(len(filled))
    names = list(sheet.names) or [column[header] if header is not None else "" for column in columns]
    body = (index >= start) & (filled > 0) & ~skipped
    fates = {
        "empty": filled == 0,
        "skipped on request": skipped,
        "header": index == header,
        "title above the header": index < start,
        "repeats the header": _equal_to(columns, header, body),
        "note below the table": _notes(columns, filled, body),
    }
    accounts, kept = [], np.ones(len(filled), dtype=bool)
    for fate, rows in fates.items():
        if (rows := rows & kept).any():
            accounts.append(RowAccount(sheet.name, fate, int(rows.sum()), line_ranges(sheet.lines[rows])))
            kept &= ~rows
    if not kept.any():
        raise InputError(f"{sheet.name} has a header but no rows of data. Export the data again.")

    findings = []
    if header is None and not sheet.names:
        findings.append(Finding("warning", f"{sheet.name} has no header, so its columns were numbered."))
    # Spaces in a string of answers are omissions, so that column keeps them.
    strings = name_key(recipe.answers or ("answers" if recipe.fixed else "\0"))
    columns = [
        (raw if name_key(name) == strings else column).take(kept)
        for name, raw, column in zip(names, sheet.columns, columns, strict=True)
    ]
    lines = sheet.lines[kept]
    if header is not None:
        names = _with_row_names(names, columns, sheet.widths[kept], sheet.widths[header])
        findings += _check_widths(sheet, names, columns, kept, filled[kept], recipe)
    source = TextColumn.constant(sheet.name, len(lines))
    account = RowAccount(sheet.name, KEPT, len(lines))
    return Frame(_named(sheet, names, columns), source, lines, (account, *accounts), tuple(findings))


def _find_header(sheet: Sheet, columns: list[TextColumn], filled: Ints, line: int | None) -> tuple[int | None, int]:
    """The header's row, if there is one, and the first row of data."""
    if line:
        row = int(np.searchsorted(sheet.lines, line))
        if row >= len(filled) or not filled[row]:
            raise InputError(f"{sheet.name} has nothing on line {line} to be the header. Name another line.")
        return (None if sheet.names else row), row + 1
    if sheet.names or line == 0:
        return None, 0
    rows = np.flatnonzero(filled)[: 5 * HEADER_SEARCH]
    if not len(rows):
        return None, 0
    cells = np.array([column.labels[column.codes[rows]] for column in columns]).T
    full = filled[rows[:HEADER_SEARCH]]
    # One over-long row must not outbid the header, nor a note in the margin.
    most = max(
        np.sort(full)[-2:][0],
        len(set(cells[0]) - {""}),
        *(len(set(row) - {""}) - 1 for row in cells[: len(full)]),
    )
    first = int(np.argmax(full >= min(max(0.75 * most, 2), full.max())))

    def is_data(row: int) -> bool:
        known = [
            cell in cells[row + 1 :, index] or (len(cell) == 1 and Counter(cells[row])[cell] > 1)
            for index, cell in enumerate(cells[row, :200])
            if cell
        ]
        return bool(np.mean(known) > 0.5 and distinct(row) < filled[rows[row]])

    def distinct(row: int) -> int:
        return len(set(cells[row]) - {""})

    def words(row: int) -> int:
        return sum(bool(cell) and np.isnan(parse_number(cell)) for cell in cells[row])

    # Above the header there may be a key, or a band of section names.
    while first + 2 < len(rows) and full[min(first + 1, len(full) - 1)] >= full[first] and not is_data(first + 1):
        if distinct(first + 1) <= distinct(first) or words(first + 1) < max(words(first) - 1, 2):
            break
        first += 1
    if is_data(first):
        return None, rows[first]
    return rows[first], rows[first] + 1


def _equal_to(columns: list[TextColumn], header: int | None, body: Bools) -> Bools:
    same = body & (header is not None)
    for column in columns:
        if not same.any():
            break
        same &= column.codes == column.codes[header]
    return same


def _notes(columns: list[TextColumn], filled: Ints, body: Bools) -> Bools:
    """Closing rows with a phrase and nothing else. An absent person's row looks like the others, and stays."""
    notes = np.zeros(len(body), dtype=bool)
    data = np.flatnonzero(body & (filled > 1))
    if not len(data):
        return notes
    for row in data[-1] + 1 + np.flatnonzero(body[data[-1] + 1 :])[:50]:
        column = next(column for column in columns if column[row])
        usual = column.labels[column.codes[data[-200:]]]
        wordier = len(column[row].split()) > max(len(text.split()) for text in usual)
        ruled = not any(character.isalnum() for character in column[row])
        notes[row] = ruled or wordier or len(column[row]) > 2 * max(map(len, usual)) or not body[data[-1] : row].all()
    return notes


def _with_row_names(names: list[str], columns: list[TextColumn], widths: Ints, header_width: int) -> list[str]:
    """R writes no heading over its row names, which would shift every other name by one."""
    shifted = (widths == header_width + 1).all() and (columns[header_width].labels != "").any()
    return ["", *names[:-1]] if shifted and len(columns[0].labels) == len(widths) > 2 else names


def _check_widths(
    sheet: Sheet, names: list[str], columns: list[TextColumn], kept: Bools, filled: Ints, recipe: Recipe
) -> list[Finding]:
    lines, widths = sheet.lines[kept], sheet.widths[kept]
    named = max(index for index, name in enumerate(names) if name) + 1
    for column in columns[named:]:
        extra = np.flatnonzero(column.where(bool))
        remarks = all(len(label) > 3 and np.isnan(parse_number(label)) for label in column.labels if label)
        if len(extra) and not (remarks and (widths == widths[0]).all()):
            raise InputError(
                f"{sheet.name}, line {lines[extra[0]]}: there are more fields than the header has names, so "
                f"“{column[extra[0]]}” belongs to no column and the answers may have slipped. "
                "Mend the line, or name the column.",
                _skipping(recipe, lines[extra]),
            )
    short = (widths < named) & (filled > 1)
    if not short.any() or recipe.short_rows:
        return []
    # Some programs never write the blanks that end a row. Then short rows are many, and no full row ends blank.
    if short.sum() < 3 or columns[named - 1].where(lambda label: not label)[widths >= named].any():
        raise InputError(
            f"{sheet.name}, line {lines[short][0]}: there are {widths[short][0]} fields where the header has {named}. "
            "The file may be cut short, or the answers may have slipped. Mend the line if so.",
            [Remedy("The row just ends in blanks", {"short_rows": True}), *_skipping(recipe, lines[short])],
        )
    message = (
        f"{sheet.name}: {counted(short.sum(), 'row')} end early (line {listing(lines[short])}); the rest is blank."
    )
    return [Finding("warning", message)]


def _skipping(recipe: Recipe, lines: Ints) -> list[Remedy]:
    label = f"Skip line {listing(lines)}"
    return [Remedy(label, {"skip_lines": (*recipe.skip_lines, *lines.tolist())})] if len(lines) <= 5 else []


def _named(sheet: Sheet, names: list[str], columns: list[TextColumn]) -> dict[str, TextColumn]:
    named: dict[str, TextColumn] = {}
    seen: dict[str, int] = {}
    for number, (given, column) in enumerate(zip(names, columns, strict=True), 1):
        if not given and not column.labels.any():
            continue
        name = " ".join(given.split()) or f"{UNNAMED} {number}"
        if (earlier := seen.setdefault(name_key(name), number)) != number:
            raise InputError(
                f"{sheet.name}: columns {earlier} and {number} are both called {name}. Rename one of them."
            )
        named[name] = column
    return named


def sheet_findings(sheet: Sheet, recipe: Recipe) -> list[Finding]:
    if len(sheet.siblings) < 2 or recipe.sheet:
        return []
    sizes = dict(sheet.siblings)
    rivals = [title for title, size in sizes.items() if title != sheet.title and size > 0.2 * sizes[sheet.title]]
    message = f"{sheet.file.name}: the largest sheet, {sheet.title}, was read."
    finding = Finding("note", message)
    if rivals:
        finding = replace(
            finding, severity="warning", message=f"{message} To read {listing(rivals)}, choose it (--sheet)."
        )
    return [finding]
