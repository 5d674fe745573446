"""What goes into a report."""

from dataclasses import dataclass, replace

from irtstudio.results.findings import Finding
from irtstudio.results.options import option
from irtstudio.results.result import Result


@dataclass(frozen=True)
class ReportOptions:
    people: bool = option(True, "A row for each person", "The tables of people's scores.")
    charts: bool = option(True, "Charts", "The figures of the whole test.")
    item_cards: bool = option(True, "Item cards", "A printed page for each item, with its chart.")
    anonymous: bool = option(False, "Without names or identifiers", "A copy that can go outside the office.")

    def applied_to(self, result: Result) -> Result:
        tables = [
            replace(table, columns=[c for c in table.columns if not (self.anonymous and c.heading.personal)])
            for table in result.tables
            if self.people or not any(column.heading.personal for column in table.columns)
        ]
        return replace(
            result,
            verdict=self._worded(result.verdict),
            findings=[self._worded(finding) for finding in result.findings],
            tables=tables,
            figures=result.figures if self.charts else (),
            items=result.items if self.item_cards else (),
        )

    def _worded(self, finding: Finding) -> Finding:
        return finding.without_people() if self.anonymous else finding
