"""Answers as codes. A value that does not belong is named; it is never scored by guesswork."""

import re
from collections.abc import Sequence

import numpy as np

from irtstudio.data.dataset import Answers
from irtstudio.data.rules import DOUBLE_MARKED, FIRST_ANSWER, NOT_GIVEN, OMITTED, SPECIAL_LABELS, ItemRule
from irtstudio.data.text import TextColumn, answer_label, natural_order, parse_number
from irtstudio.errors import InputError, Remedy
from irtstudio.importing.frame import ABSENT, Frame
from irtstudio.importing.recipe import Recipe
from irtstudio.importing.roles import MOST_ANSWERS, as_answers
from irtstudio.psychometrics.arrays import row_slices
from irtstudio.psychometrics.progress import Progress
from irtstudio.results.findings import Finding, about_items, counted, listing

TYPE_KEY = "type_key"
_KEY_REMEDIES = (Remedy("Choose a key file…", {"key": "FILE"}), Remedy("Type the key…", {TYPE_KEY: True}))


def code_answers(
    frame: Frame, rules: dict[str, ItemRule], recipe: Recipe, settled: bool, progress: Progress
) -> tuple[Answers, list[Finding]]:
    """Every blank is OMITTED here. With `settled`, a bank or the user has said that the answers are scores."""
    columns = {}
    for name, rule in rules.items():
        progress()
        columns[name] = as_answers(frame.columns[name], recipe, bool(rule.key))
    keyed = {name: column for name, column in columns.items() if rules[name].key}
    marked = {name: column for name, column in columns.items() if not rules[name].key}
    findings = _check_keys(frame, keyed, rules)
    options = _options(keyed, rules)
    _check_need_for_key(frame, marked, options, recipe, settled)

    accepted = {answer_label(value) for value in recipe.accept}
    doubles = {
        name: {label for label in _real(column) if _is_double(label, options, rules[name])}
        for name, column in keyed.items()
    }
    highest = [float(np.nanmax(column.label_numbers, initial=0)) for column in marked.values()]
    usual_top = float(np.median(highest or 0))
    tops = [_supported_top(column) for column in marked.values()]
    for name, column in columns.items():
        if rules[name].key:
            strays = [label for label in _real(column) if options and label not in options | doubles[name]]
        else:
            strays = _stray_marks(column, recipe.lowest_score or 0, usual_top, max(tops))
        if strays := [label for label in strays if label not in accepted]:
            raise _stray(frame, name, column, strays[0], recipe, bool(rules[name].key))

    found = {label for name, column in columns.items() for label in _real(column) if label not in doubles.get(name, ())}
    if len(found) > 20 * MOST_ANSWERS:
        raise InputError(
            f"{frame.name}: the items hold {len(found):,} different values, too many for marks or options."
        )
    labels = (*SPECIAL_LABELS, *sorted(found, key=natural_order))
    number = {label: code for code, label in enumerate(labels) if code >= FIRST_ANSWER} | {
        "": OMITTED,
        ABSENT: NOT_GIVEN,
    }
    by_item = np.empty((len(columns), len(frame)), dtype=np.min_scalar_type(len(labels)))
    for position, (name, column) in enumerate(columns.items()):
        progress(position / len(columns))
        own = [DOUBLE_MARKED if label in doubles.get(name, ()) else number[label] for label in column.labels]
        by_item[position] = np.array(own, dtype=by_item.dtype)[column.codes]
    codes = np.empty(by_item.shape[::-1], dtype=by_item.dtype)
    for rows in row_slices(*codes.shape):
        progress(1)
        codes[rows] = by_item[:, rows].T
    return Answers(tuple(columns), codes, labels), findings


def _real(column: TextColumn) -> list[str]:
    return [label for label in column.labels if label not in ("", ABSENT)]


def _check_keys(frame: Frame, keyed: dict[str, TextColumn], rules: dict[str, ItemRule]) -> list[Finding]:
    unchosen = [
        name for name, column in keyed.items() if _real(column) and not set(rules[name].key) & set(column.labels)
    ]
    seen = {label for column in keyed.values() for label in _real(column)}
    foreign = [name for name in unchosen if not set(rules[name].key) & seen]
    if (
        foreign
        and (len(frame) >= 20 or len(foreign) == len(keyed) > 3)
        and (len(foreign) > len(keyed) / 2 or len(keyed) > 3)
    ):
        name = foreign[0]
        raise InputError(
            f"{frame.name}: the key for {name} is {rules[name].key_text}, but the answers are "
            f"{listing(sorted(_real(keyed[name])))}. Mend the key; write B,C to accept either of two options."
        )
    return about_items("warning", unchosen if len(frame) >= 10 else (), "nobody chose the keyed answer. Check the key.")


def _options(keyed: dict[str, TextColumn], rules: dict[str, ItemRule]) -> set[str]:
    """The options of a multiple-choice test: its keys, and whatever continues their run of letters or digits.

    Empty if the keys are words or numbers, to which any answer is possible.
    """
    options = {option for name in keyed for option in rules[name].key}
    if sum(len(option) > 1 for option in options) > len(options) / 2:
        return set()
    seen = {label for column in keyed.values() for label in _real(column) if len(label) == 1 and label.isalnum()}
    for name in keyed:
        if any(len(option) > 1 for option in rules[name].key):
            options |= set(_real(keyed[name])) - {"*"} - seen
    single = [option for option in options if len(option) == 1]
    for label in sorted(seen):
        near = any(-4 <= ord(label) - ord(option) <= 2 and label.isdigit() == option.isdigit() for option in single)
        if near or {label, *single} in ({"T", "F"}, {"Y", "N"}):
            options.add(label)
            single.append(label)
    return options


def _is_double(label: str, options: set[str], rule: ItemRule) -> bool:
    parts = re.sub(r"[\s,;/|+&().]", "", label)
    several = len(set(parts)) == len(parts) > 1 and set(parts) <= options and all(len(key) == 1 for key in rule.key)
    return label not in rule.key and (label == "*" or several)


def _check_need_for_key(
    frame: Frame, marked: dict[str, TextColumn], options: set[str], recipe: Recipe, settled: bool
) -> None:
    def numeric_share(column: TextColumn) -> float:
        filled = column.counts[np.isin(column.labels, ["", ABSENT], invert=True)].sum()
        return column.counts[np.isfinite(column.label_numbers)].sum() / filled if filled else 1.0

    unkeyed = [name for name, column in marked.items() if numeric_share(column) < 0.1]
    if options and "0" not in options:
        unkeyed += [
            name
            for name, column in marked.items()
            if len(_real(column)) > 1
            and set(_real(column)) <= options
            and name not in unkeyed
            and name not in recipe.items
        ]
    if unkeyed:
        example = listing(sorted(_real(marked[unkeyed[0]])), 5)
        ignore = [Remedy("They are not items", {"ignore": (*recipe.ignore, *unkeyed)})] if len(unkeyed) <= 5 else []
        raise InputError(
            f"{frame.name}: the answers to {listing(unkeyed, 4)} are options ({example}), "
            "which cannot be scored without a key for them.",
            [*_KEY_REMEDIES, *ignore],
        )
    values = {number for column in marked.values() for number in column.label_numbers if np.isfinite(number)}
    if options or not values or min(values) <= 0:
        return
    if values == {1.0} and any("" in column.labels for column in marked.values()):
        if recipe.blank is None:
            raise InputError(
                f"{frame.name} holds only ones and blanks. If a blank meant that the item was not given, "
                "everybody would have full marks. What does a blank mean?",
                [
                    Remedy("A blank is wrong", {"blank": "wrong"}),
                    Remedy("A blank was not given", {"blank": "not-given"}),
                ],
            )
    elif not settled and recipe.lowest_score is None and values != {1.0}:
        raise InputError(
            f"{frame.name} has no 0 anywhere: the answers run from {min(values):g} to {max(values):g}. "
            "Are they option numbers, which need a key, or ratings?",
            [
                *_KEY_REMEDIES,
                Remedy("They are ratings from 1", {"lowest_score": 1}),
                Remedy("They are marks, and nobody scored 0", {"lowest_score": 0}),
            ],
        )


def _supported_top(column: TextColumn) -> float:
    """The highest mark that more than a couple of people got."""
    return float(np.nanmax(np.where(column.counts > 2, column.label_numbers, np.nan), initial=0))


def _stray_marks(column: TextColumn, lowest: float, usual_top: float, supported_top: float) -> list[str]:
    numeric = np.isfinite(column.label_numbers)
    strays = [label for label in _real(column) if np.isnan(parse_number(label))]
    order = np.flatnonzero(numeric)[np.argsort(column.label_numbers[numeric])]
    values, counts = column.label_numbers[order] - lowest, column.counts[order]
    for position, (value, count) in enumerate(zip(values, counts, strict=True)):
        below = max(values[position - 1], 1) if position else max(usual_top, 1)
        rare = count <= 2 and counts.sum() >= 20
        nines = bool(re.fullmatch(r"9+|9+[78]|88+|77+", column.labels[order[position]]))
        # An item marked all or nothing jumps from 0 to its full marks.
        all_or_nothing = len(values) <= 2 and not rare and not (nines and usual_top < 2)
        leap = value > 2 * below + 1 or (nines and value >= below + 3 and value > usual_top)
        if counts.sum() < 20 and not nines:
            leap = value > 10 * max(usual_top, below)
        if (
            value < 0
            or (leap and not all_or_nothing)
            or (rare and value > 1 and supported_top - lowest <= 1)
            or (rare and value % 0.25 > 0 and round(value * 10, 6) % 1 > 0 and np.count_nonzero(values % 0.25) == 1)
        ):
            strays.append(column.labels[order[position]])
    return strays


def _stray(frame: Frame, item: str, column: TextColumn, label: str, recipe: Recipe, keyed: bool) -> InputError:
    rows = np.flatnonzero(column.where(label.__eq__))
    typed = frame.columns[item][rows[0]]
    others: Sequence[str] = sorted(set(_real(column)) - {label}, key=natural_order)
    remedies = [Remedy(f"“{typed}” means no answer", {"missing": (*recipe.missing, typed)})]
    if keyed or np.isfinite(parse_number(label)):
        remedies.append(
            Remedy(f"“{typed}” is a real {'answer' if keyed else 'mark'}", {"accept": (*recipe.accept, typed)})
        )
    if len(rows) == 1 and len(frame.source.labels) == 1:
        line = int(frame.cell_lines.get(item, frame.lines)[rows[0]])
        remedies.append(Remedy(f"Skip line {line}", {"skip_lines": (*recipe.skip_lines, line)}))
    remedies.append(Remedy(f"{item} is not an item", {"ignore": (*recipe.ignore, item)}))
    again = f" ({counted(len(rows), 'time')} in all)" if len(rows) > 1 else ""
    return InputError(
        f"{frame.place(rows[0], item)}: {item} has “{typed}”{again}, which does not belong"
        f"{f' among {listing(others)}' if others else ''}. Correct the file, or say what it means.",
        remedies,
    )
