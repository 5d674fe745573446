"""Everything that there is to show of one run."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from irtstudio.results.figures import Figure
from irtstudio.results.findings import Finding
from irtstudio.results.tables import Table


def _no_figures(item: int) -> Sequence[Figure]:
    return ()


@dataclass(frozen=True, eq=False)
class Result:
    """The `verdict` is read first: can these numbers be trusted? The table `summary` has one row.

    `item_figures(i)` describes the figures of `items[i]`, the most telling first.
    """

    verdict: Finding
    findings: Sequence[Finding]
    tables: Sequence[Table]
    figures: Sequence[Figure] = ()
    items: Sequence[str] = ()
    item_figures: Callable[[int], Sequence[Figure]] = _no_figures

    def table(self, key: str) -> Table | None:
        return next((table for table in self.tables if table.key == key), None)

    def about_item(self, item: str) -> list[Table]:
        """The item's rows in each table that has any, other than tables of people."""
        about_items = (table for table in self.tables if "item" in table and "id" not in table)
        own = [table.take(table["item"] == item) for table in about_items]
        return [table for table in own if len(table)]
