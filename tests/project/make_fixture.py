"""Keeps a project of the current format, with a run of every analysis: python -m tests.project.make_fixture

Run it once for each new format. The files of a released format never change.
"""

import json
import tempfile
from pathlib import Path

from irtstudio.project.runs import Run
from irtstudio.project.storage import FORMAT, SUFFIX, open_project, save_project
from tests.analyses.test_every_analysis import CASES
from tests.support import run_json

FOLDER = Path(__file__).parent / "formats"


def digest(entries):
    """For each run and table: its length, and its first and last rows."""
    runs = {entry.id: entry.value for entry in entries if isinstance(entry.value, Run)}
    return {
        id: {table.key: [len(table), *table.take([0, -1]).records()] for table in run.tables() if len(table)}
        for id, run in runs.items()
    }


if __name__ == "__main__":
    entries = []
    for key, make in CASES.values():
        with tempfile.TemporaryDirectory() as folder:
            run_json(key, *make(Path(folder)), "--project", saved := Path(folder) / "case")
            entries += open_project(saved)
    FOLDER.mkdir(exist_ok=True)
    save_project(entries, FOLDER / f"{FORMAT}{SUFFIX}")
    (FOLDER / f"{FORMAT}.json").write_text(json.dumps(digest(entries)) + "\n")
