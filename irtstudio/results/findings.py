"""What an analysis has to say, in plain words."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, SupportsFloat

Severity = Literal["problem", "warning", "note", "good"]

SEVERITY_WORDS: dict[Severity, str] = {
    "problem": "Problem",
    "warning": "Check",
    "note": "Note",
    "good": "Good",
}
MOST_NAMED = 40


@dataclass(frozen=True)
class Finding:
    """What was seen, why it matters and what to do.

    `items` are those that it concerns. `personal` is the part of the message, if any, that names people.
    """

    severity: Severity
    message: str
    items: tuple[str, ...] = ()
    personal: str = ""

    def about(self, item: str) -> "Finding":
        """For a page about one item, where the others need not be named."""
        lead = f"{listing(self.items, MOST_NAMED)}: "
        return (
            replace(self, message=f"{item}: {self.message.removeprefix(lead)}")
            if self.message.startswith(lead)
            else self
        )

    def without_people(self) -> "Finding":
        return Finding(
            self.severity,
            self.message.replace(self.personal, "") if self.personal else self.message,
            self.items,
        )


def worst_first(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    order = list(SEVERITY_WORDS)
    return tuple(sorted(dict.fromkeys(findings), key=lambda finding: order.index(finding.severity)))


def about_items(severity: Severity, names: Iterable[str], message: str) -> list[Finding]:
    """A finding that starts by naming the items, or none if there are no such items."""
    items = tuple(names)
    return [Finding(severity, f"{listing(items, MOST_NAMED)}: {message}", items)] if items else []


def about_people(severity: Severity, ids: Sequence[str] | Any, message: str) -> list[Finding]:
    """A finding that ends by naming the people, or none if there are no such people. `{who}` is their number."""
    named = f" Who: {listing(ids)}."
    return [Finding(severity, message.replace("{who}", people(len(ids))) + named, personal=named)] if len(ids) else []


def listing(names: Sequence[Any] | Any, most: int = 8) -> str:
    """`a, b and c`, cut short after `most`."""
    shown = [str(name) for name in names[:most]]
    if len(names) > most:
        shown.append(f"{len(names) - most:,} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def counted(number: SupportsFloat, singular: str, plural: str = "") -> str:
    return f"{float(number):,.0f} {singular if number == 1 else plural or singular + 's'}"


def people(number: SupportsFloat) -> str:
    return counted(number, "person", "people")
