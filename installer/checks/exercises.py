"""Run on the source tree: fills a folder with inputs, and lists commands with the tables that each should print.

The commands are the cases of the suite that every analysis must pass, so a new analysis is checked unasked.
"""

import contextlib
import json
import sys
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
import pyreadstat

from irtstudio.importing.examples import EXAMPLES, example_file
from tests.analyses.test_every_analysis import CASES
from tests.support import run_json


def _from_cases(folder: Path) -> Iterator[tuple[str, list[str]]]:
    for name, (key, make) in CASES.items():
        (folder / name).mkdir()
        yield name, [key, *(str(word).replace(f"{folder}/", "") for word in make(folder / name))]


def _from_examples(folder: Path) -> Iterator[tuple[str, list[str]]]:
    for name in EXAMPLES:
        yield f"example-{name}", ["calibrate", "--example", name]
    exam = pd.read_csv(example_file("mathematics")).drop(columns="school type")
    exam["id"] = "Zoë Müller " + exam["id"]
    exam.to_excel(folder / "Prüfung 试卷.xlsx", index=False)
    pyreadstat.write_sav(exam, folder / "exam.sav")
    exam.to_csv(folder / "western.csv", index=False, sep=";", encoding="cp1252", lineterminator="\r\n")
    yield "workbook", ["classical", "Prüfung 试卷.xlsx"]
    yield "spss", ["classical", "exam.sav"]
    yield "code-page", ["classical", "western.csv", "--encoding", "cp1252"]


def main(folder: Path) -> None:
    with contextlib.chdir(folder):
        exercises = [
            {"name": name, "words": words, "tables": run_json(*words)["tables"]}
            for name, words in (*_from_examples(folder), *_from_cases(folder))
        ]
    (folder / "exercises.json").write_text(json.dumps(exercises))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
