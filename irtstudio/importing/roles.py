"""What each column is. Roles that the recipe does not give are guessed, each with its reason."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from irtstudio.data.text import NO_VALUE, TextColumn, answer_label, name_key, positions
from irtstudio.errors import InputError
from irtstudio.importing.frame import ABSENT, Frame
from irtstudio.importing.margins import total_columns
from irtstudio.importing.recipe import Recipe
from irtstudio.psychometrics.arrays import Floats

RoleKind = Literal["item", "id", "form", "group", "weight", "covariate", "other"]
ROLE_WORDS: dict[RoleKind, str] = {
    "item": "Item",
    "id": "Identifier",
    "form": "Form",
    "group": "Group",
    "weight": "Weight",
    "covariate": "Covariate",
    "other": "Not used",
}
# The option of the recipe that gives each role.
ROLE_OPTIONS: dict[RoleKind, str] = {
    "id": "id",
    "group": "group",
    "form": "form",
    "weight": "weight",
    "covariate": "covariates",
    "item": "items",
    "other": "ignore",
}

MOST_ANSWERS = 1000
# Values decide wherever they can. These words only break the ties that values cannot, such as sex coded 0/1.
_ID_WORDS = re.compile(r".*id|id.*|(candidate|student|person|pupil|examinee|respondent|case|code|n[or]\b|number).*")
_BACKGROUND_WORDS = re.compile(
    r"(sex|gender|(fe)?male|boy|girl|age|year|grade|class|school|centre|center|country|region|group|cohort|form|"
    r"booklet|version|weight|wgt|count|time|duration|date|pass(ed)?|absent|total|sum|score|percent(age)?)([^a-z].*)?"
)


@dataclass(frozen=True)
class Role:
    """A guessed role has a `reason`. It is `doubtful` if the column could pass for an item."""

    kind: RoleKind
    reason: str = ""
    doubtful: bool = False


@dataclass(frozen=True, eq=False)
class _Profile:
    """A column's answers, leaving out whatever means no answer."""

    answers: TextColumn
    counts: dict[str, int]
    numbers: Floats
    numeric_share: float

    @property
    def filled(self) -> int:
        return sum(self.counts.values())

    @property
    def letters(self) -> bool:
        return sum(n for label, n in self.counts.items() if len(label) == 1 and label.isalpha()) > self.filled / 2

    @property
    def measured(self) -> bool:
        """Like a measurement or a code, not like marks."""
        numbers = self.numbers
        return bool(len(numbers) and (np.count_nonzero(numbers % 0.25) > 4 or np.median(numbers) > 100))


def as_answers(column: TextColumn, recipe: Recipe, keyed: bool = False) -> TextColumn:
    """With one spelling for each answer, and blank for each way of saying that there is none."""
    missing = NO_VALUE | {answer_label(code) for code in recipe.missing}
    truths = {} if keyed else {"TRUE": "1", "FALSE": "0"}

    def spelled(text: str) -> str:
        label = answer_label(text)
        return "" if label in missing else truths.get(label, label)

    return column.mapped(spelled)


def _profile(column: TextColumn, recipe: Recipe) -> _Profile:
    if len(column.labels) > MOST_ANSWERS:
        column = column.take(slice(None, None, max(len(column) // (5 * MOST_ANSWERS), 1)))
    answers = as_answers(column, recipe)
    real = (answers.labels != "") & (answers.labels != ABSENT)
    numeric = np.isfinite(answers.label_numbers)
    counts = dict(zip(answers.labels[real], answers.counts[real].tolist(), strict=True))
    share = answers.counts[numeric].sum() / max(answers.counts[real].sum(), 1)
    return _Profile(answers, counts, np.sort(answers.label_numbers[numeric]), float(share))


def with_role(chosen: Mapping[str, Any], names: Sequence[str], kind: RoleKind) -> dict[str, Any]:
    """The values of ROLE_OPTIONS once these columns have that role, and no other."""
    changed: dict[str, Any] = {}
    for role, option in ROLE_OPTIONS.items():
        value = chosen[option]
        if isinstance(value, tuple):
            changed[option] = (
                *(name for name in value if name not in names),
                *(names if role == kind else ()),
            )
        else:
            changed[option] = names[0] if role == kind else None if value in names else value
    return changed


def given_roles(frame: Frame, recipe: Recipe) -> dict[str, Role]:
    values = {kind: getattr(recipe, option) for kind, option in ROLE_OPTIONS.items()}
    named = [(name, kind) for kind, v in values.items() for name in (v if isinstance(v, tuple) else [v])]
    roles: dict[str, Role] = {}
    for name, kind in named:
        if name:
            column = frame.find(name, f"the role “{ROLE_WORDS[kind]}”")
            earlier = roles.setdefault(column, Role(kind)).kind
            if earlier != kind and {earlier, kind} != {"group", "form"}:
                raise InputError(f"{column} cannot be both {ROLE_WORDS[earlier]} and {ROLE_WORDS[kind]}. Choose one.")
    return roles


def guess_roles(
    frame: Frame, recipe: Recipe, known_items: Collection[str], only_known: bool, others: Collection[str] = ()
) -> dict[str, Role]:
    """`known_items` come from a key, a bank or the layout; with `only_known`, nothing else is an item."""
    names = list(frame.columns)
    roles = dict.fromkeys(others, Role("other")) | given_roles(frame, recipe)
    for position in positions(known_items, names):
        if position >= 0:
            roles.setdefault(names[position], Role("item"))
    profiles = {name: _profile(frame.columns[name], recipe) for name in names}
    families = _families([name for name in names if roles.get(name, Role("item")).kind == "item"])
    if recipe.id is None:
        open_names = [name for name in names if name not in roles]
        if found := _identifier(frame, open_names, profiles, families):
            roles[found] = Role("id", "it tells the rows apart")
    undecided = [name for name in names if name not in roles]
    if only_known:
        for name in undecided:
            roles[name] = Role("other", "not among the known items", profiles[name].numeric_share > 0.5)
    else:
        sure = [name for name in names if name in roles and roles[name].kind == "item"]
        roles |= _sort_out_items(names, undecided, sure, profiles, families, recipe)
    return {name: roles[name] for name in names}


def _stem(name: str) -> str | None:
    """What a numbered name such as q12 has before its number."""
    found = re.match(r"(\D*)\d", name_key(name))
    return found[1] if found else None


def _families(names: list[str]) -> set[str]:
    """The names that are numbered like several others."""
    stems = Counter(_stem(name) for name in names if not _BACKGROUND_WORDS.fullmatch(name_key(name)))
    return {name for name in names if _stem(name) is not None and stems[_stem(name)] >= min(3, len(names) / 2)}


def _identifier(frame: Frame, names: list[str], profiles: dict[str, _Profile], families: set[str]) -> str | None:
    merits = {}
    for name in names:
        column, profile = frame.columns[name], profiles[name]
        hinted = bool(_ID_WORDS.fullmatch(name_key(name)))
        leads = name == next(iter(frame.columns))
        # Forms may each number their people from 1.
        distinct = len(column.labels) / frame.source.counts.max()
        if profile.letters and not hinted:
            continue
        if profile.numeric_share > 0.5:
            serial = not (profile.numbers % 1).any() and (len(frame) >= 12 or (leads and name not in families))
            if not (hinted and (leads or distinct >= 0.8)) and not (
                serial and distinct >= (0.9 if leads else 1) and len(frame) > 2
            ):
                continue
        if profile.filled and (distinct >= 0.8 or (hinted and distinct >= 0.4)):
            merits[name] = (hinted, not any(" " in label for label in column.labels[:20]))
    return max(merits, key=merits.__getitem__, default=None)


def _sort_out_items(
    names: list[str],
    undecided: list[str],
    sure: list[str],
    profiles: dict[str, _Profile],
    families: set[str],
    recipe: Recipe,
) -> dict[str, Role]:
    roles: dict[str, Role] = {}
    numeric = [name for name in undecided if profiles[name].numeric_share >= 0.5]
    letters = [name for name in (*sure, *undecided) if profiles[name].letters]
    lettered = len(letters) > len(numeric) or any(name in sure for name in letters)
    mostly_measured = sum(profiles[name].measured for name in numeric) > len(numeric) / 2 and not sure
    for name in undecided:
        profile = profiles[name]
        if not profile.filled and name not in families:
            roles[name] = Role("other", "empty")
        elif profile.measured and not mostly_measured:
            roles[name] = Role("other", "its numbers are unlike marks", True)
        elif profile.filled and name not in numeric:
            short = len(profile.counts) <= 30 and np.median([len(label) for label in profile.counts]) <= 3
            mixed = name in families and (short or profile.numeric_share > 0.1)
            if not mixed and not (lettered and profile.letters):
                roles[name] = Role("other", "text")
    summed = {name: profiles[name].answers for name in names if name in numeric or name in sure}
    lengths = Counter(map(len, summed.values())).most_common(1)
    summed = {name: column for name, column in summed.items() if len(column) == lengths[0][0]}
    for name in total_columns(summed).intersection(undecided):
        roles[name] = Role("other", "a total of other columns")

    candidates = [name for name in names if name in sure or (name in undecided and name not in roles)]
    core = [name for name in candidates if name in families or name in sure]
    if len(core) < 0.5 * len(candidates):
        core = [name for name in candidates if not _BACKGROUND_WORDS.fullmatch(name_key(name))]
        numbered = False
    else:
        numbered = True
    for name in candidates:
        if name in undecided:
            peers = [profiles[other] for other in core if other != name]
            place = (
                -1
                if core and names.index(name) < names.index(core[0])
                else int(not core or names.index(name) > names.index(core[-1]))
            )
            certain = numbered and name in families
            reason = None if certain else _unlike(name, profiles[name], peers, place, numbered, recipe)
            roles[name] = Role("other", reason, True) if reason else Role("item", "it holds answers like the others")
    return roles


def _unlike(
    name: str, profile: _Profile, peers: list[_Profile], place: int, numbered: bool, recipe: Recipe
) -> str | None:
    """Why a column is not one of the items, if it is not. `place` is −1 before them, 0 among them, 1 after."""
    like_a_peer = any(set(profile.counts) <= set(peer.counts) for peer in peers)
    if _BACKGROUND_WORDS.fullmatch(name_key(name)) and (place or not like_a_peer):
        return "it describes the person"
    if profile.letters:
        options = {label for peer in peers for label in peer.counts}
        return (
            "its letters are not the items' options"
            if peers and len(set(profile.counts) - options) > 0.4 * len(profile.counts)
            else None
        )
    marked = [peer.numbers for peer in peers if peer.numeric_share >= 0.5]
    lowest, values = recipe.lowest_score or 0, profile.numbers
    highest = np.median([each[-1] for each in marked]) if marked else 1
    from_lowest = not marked or np.mean([each[0] <= lowest for each in marked]) > 0.5
    # An easy item may lack a 0, but then nobody is far above the other items' marks.
    if from_lowest and values[0] > lowest and values[-1] > highest and (place or values[0] > highest or not numbered):
        return f"it runs from {values[0]:g} to {values[-1]:g}, unlike the items"
    if (values < lowest).sum() > 2 or (len(values) > 12 and values[-1] > 40 * highest):
        return "its numbers are unlike marks"
    if numbered and place < 0 and _stem(name) is None and not _follows_items(profile, peers):
        return "it stands before the items and is not named like them"
    return None


def _follows_items(profile: _Profile, peers: list[_Profile]) -> bool:
    columns = [peer.answers for peer in peers if len(peer.answers) == len(profile.answers)]
    if len(profile.numbers) < 3 or not columns:
        return False
    own, *others = (np.nan_to_num(c.label_numbers[c.codes[:5000]]) for c in (profile.answers, *columns))
    total = np.sum(others, axis=0)
    return bool(own.std() > 0 and total.std() > 0 and np.corrcoef(own, total)[0, 1] > 0.35)
