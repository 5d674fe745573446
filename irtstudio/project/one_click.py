"""Analyse this exam: the runs that most exams need, ending with the item review."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from irtstudio.analyses.catalogue import ANALYSES
from irtstudio.analyses.shared.declaration import Work
from irtstudio.analyses.shared.suggestion import suggest_model
from irtstudio.errors import InputError
from irtstudio.project.runs import Entry, perform
from irtstudio.psychometrics.progress import Progress


def analyse_exam(data: Entry, progress: Progress) -> list[Entry]:
    def run(key: str, start: float, end: float, evidence: Sequence[Entry] = (), **options: Any) -> Entry:
        analysis, inputs = ANALYSES[key], {"data": [data], "evidence": evidence}
        return Entry(perform(analysis, inputs, analysis.options(**options), Work(progress.part(start, end))))

    runs = [run("classical", 0, 0.1)]
    # If one of these cannot be run, the review goes ahead and says what it lacks.
    with suppress(InputError):
        runs.append(run("calibrate", 0.1, 0.8, model=suggest_model(data.value)[0]))
    if data.value.roster.has_own_groups:
        with suppress(InputError):
            runs.append(run("dif", 0.8, 0.98))
    return [*runs, run("review", 0.98, 1, runs)]
