"""Item cards: one printed page for each item, with its flags, statistics, options and chart."""

from irtstudio.psychometrics.progress import Progress
from irtstudio.reports.cells import Page
from irtstudio.reports.charts import ChartData, place_figure
from irtstudio.reports.sheets import header_cells
from irtstudio.results.findings import SEVERITY_WORDS, Finding
from irtstudio.results.result import Result
from irtstudio.results.tables import Table

CARD_WIDTHS = [11.5] * 8
MOST_CARDS = 300
MOST_TABLE_ROWS = 10
# A page holds about this many rows at the scale at which the cards print.
PAGE_ROWS = 50


def write_finding(page: Page, finding: Finding) -> None:
    tint = f"{finding.severity} tint"
    cells = [page.text(SEVERITY_WORDS[finding.severity], tint), page.text(finding.message, tint)]
    page.append(cells, [1, len(page.widths) - 1], least_height=19)


def write_pairs(page: Page, table: Table) -> None:
    """A table of one row, as labels and values, two to a line."""
    known = [
        (c.heading, value)
        for c in table.columns
        if (value := c.plain()[0]) not in (None, "") and c.heading.key != "item"
    ]
    for start in range(0, len(known), 2):
        pairs = known[start : start + 2]
        cells = [
            cell
            for heading, value in pairs
            for cell in (page.text(heading.title, "strong"), page.value(heading, value, "text"))
        ]
        page.append(cells, [2] * len(cells))


def write_cards(page: Page, result: Result, subtitle: str, data: ChartData, progress: Progress) -> None:
    concerned = {item for finding in result.findings if finding.severity != "note" for item in finding.items}
    chosen = sorted(sorted(range(len(result.items)), key=lambda j: result.items[j] not in concerned)[:MOST_CARDS])
    if len(chosen) < len(result.items):
        subtitle += f". Cards are given for {MOST_CARDS} items, flagged ones first; the tables have all"
    for number, index in enumerate(chosen):
        progress(number / len(chosen))
        item, top = result.items[index], page.rows
        page.line(f"Item {item}", "title")
        page.line(f"{subtitle}.", "remark")
        for finding in result.findings:
            if item in finding.items:
                write_finding(page, finding.about(item))
        for table in result.about_item(item):
            page.skip()
            if len(table) == 1:
                write_pairs(page, table)
            elif len(table) <= MOST_TABLE_ROWS:
                columns = [column for column in table.columns if column.heading.key != "item"][: len(page.widths)]
                page.append(header_cells(page, columns))
                for row in zip(*(column.plain() for column in columns), strict=True):
                    page.append([page.value(column.heading, value) for column, value in zip(columns, row, strict=True)])
        page.skip()
        for position, figure in enumerate(result.item_figures(index)):
            progress(number / len(chosen))
            if position == 0 or page.rows - top < PAGE_ROWS - 20:
                place_figure(page, figure, data, rows=15)
        page.break_page()
