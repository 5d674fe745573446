"""Answer keys: from a file of their own, or from a row of the responses."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np

from irtstudio.data.record import SourceFile
from irtstudio.data.rules import ItemRule, parse_key
from irtstudio.data.text import NO_VALUE, name_key, parse_number, positions
from irtstudio.errors import InputError
from irtstudio.importing.frame import Frame
from irtstudio.importing.layout import column_key, read_table
from irtstudio.results.findings import listing

Key = dict[str, ItemRule]

_SYNONYMS = {
    "item": ("item", "question", "item id", "item name", "name"),
    "key": ("key", "answer", "correct", "correct answer", "answer key"),
    "points": ("points", "marks"),
    "content": ("content", "content area", "area", "domain", "topic", "strand"),
    "scored": ("scored", "counts"),
}
EVERYONE = "everyone"
_YES_NO = dict.fromkeys((EVERYONE, "", "1", "yes", "y", "true"), True) | dict.fromkeys(
    ("0", "no", "n", "false", "pretest"), False
)


def known_columns(frame: Frame) -> dict[str, str]:
    """The names, in a table about items, of the columns `item`, `key`, `points`, `content` and `scored`."""
    keys = {column_key(name): name for name in frame.columns}
    found = {role: [keys[word] for word in words if word in keys] for role, words in _SYNONYMS.items()}
    return {role: names[0] for role, names in found.items() if names}


def item_names(frame: Frame, column: str) -> list[str]:
    """A table's item names, each of which must be there once."""
    # An exported CSV guards a name such as =A1 with an apostrophe.
    names = [re.sub(r"^'(?=[=+\-@])", "", " ".join(name.split())) for name in frame.columns[column].values]
    seen: dict[str, int] = {}
    for row, name in enumerate(names):
        if not name:
            raise InputError(f"{frame.place(row)}: the item has no name. Fill it in, or remove the line.")
        if (earlier := seen.setdefault(name_key(name), row)) != row:
            raise InputError(
                f"{frame.place(row)}: {name} is already on line {frame.lines[earlier]}. Remove one of them."
            )
    return names


def read_key(path: Path) -> tuple[Key, SourceFile]:
    frame, file = read_table(path, _SYNONYMS["key"])
    roles = known_columns(frame)
    if "item" not in roles or "key" not in roles:
        if len(frame) == 1 and len(frame.columns) > 2:
            return _row_as_key(frame, 0), file
        raise InputError(
            f"{frame.name} needs the columns item and key, but has {listing(list(frame.columns))}. "
            "Give it a header with those two names."
        )
    key = {}
    for row, item in enumerate(item_names(frame, roles["item"])):
        cells = {role: frame.columns[name][row] for role, name in roles.items()}
        points, scored = (
            parse_number(cells.get("points") or "1"),
            _YES_NO.get(name_key(cells.get("scored", ""))),
        )
        everyone = name_key(cells.get("scored", "")) == EVERYONE
        if not points >= 0:
            raise InputError(f"{frame.place(row)}: the points for {item} must be a number, not “{cells['points']}”.")
        if scored is None:
            raise InputError(f"{frame.place(row)}: scored must be yes, no or everyone, not “{cells['scored']}”.")
        key[item] = ItemRule(_parsed(frame, row, cells["key"], points), scored, cells.get("content", ""), everyone)
    return key, file


def _parsed(frame: Frame, row: int, text: str, points: float = 1.0) -> dict[str, float]:
    try:
        return {} if text.upper() in NO_VALUE else parse_key(text, points)
    except InputError as error:
        raise InputError(f"{frame.place(row)}: {error}") from error


def _row_as_key(frame: Frame, row: int) -> Key:
    cells = {name: column[row] for name, column in frame.columns.items()}
    return {
        name: ItemRule(parsed)
        for name, cell in cells.items()
        if name_key(cell) != "key" and len(cell) < 20 and (parsed := _parsed(frame, row, cell))
    }


def take_key_rows(frame: Frame, id_column: str | None) -> tuple[Frame, Key]:
    """Sets aside the rows whose identifier is KEY, and returns the key that they hold."""
    names = [frame.find(id_column, "the identifier")] if id_column else list(frame.columns)[:3]
    rows = np.zeros(len(frame), dtype=bool)
    for name in names:
        column = frame.columns[name]
        # Further down, only capitals count: Key is also a surname.
        rows |= (column.labels == "KEY")[column.codes] & (name == names[0])
        rows[0] |= name_key(column[0]) in ("key", "answer key") and (name == names[0] or not frame.columns[names[0]][0])
    key = merge_keys([_row_as_key(frame, row) for row in np.flatnonzero(rows).tolist()], frame.name)
    if rows.all():
        raise InputError(f"{frame.name} has a key but no rows of answers. Export the data again.")
    return frame.set_aside(rows, "the key"), key


def merge_keys(keys: Iterable[Key], source: str) -> Key:
    merged: Key = {}
    for key in keys:
        known = list(merged)
        for (item, rule), position in zip(key.items(), positions(key, known), strict=True):
            name = known[position] if position >= 0 else item
            earlier = merged.setdefault(name, rule)
            if earlier.key and rule.key and earlier.key != rule.key:
                raise InputError(
                    f"{source}: {item} has two keys, {earlier.key_text} and {rule.key_text}. Keep one; "
                    "or, if these are different items on different forms, give them different names."
                )
            merged[name] = replace(earlier, key=earlier.key or rule.key)
    return merged
