"""What a run's numbers depend on, in words."""

import shlex
from dataclasses import replace

from irtstudio.analyses.shared.declaration import slots
from irtstudio.project.runs import Run
from irtstudio.results.options import command_words, settings, values_of


def run_record(run: Run, anonymous: bool = False) -> list[tuple[str, str]]:
    chosen, named = run.options, getattr(run.options, "leave_out_people", ())
    if anonymous and named:
        chosen = replace(chosen, leave_out_people=(f"({len(named)} not named in this copy)",))
    words = shlex.join(command_words(type(chosen), values_of(chosen)))
    pairs = [
        ("Analysis", f"{run.analysis.title} (irtstudio run {run.analysis.key} {words}".strip() + ")"),
        ("Run on", f"{run.created}, by IRT Studio {run.version}"),
        *settings(chosen),
    ]
    labels = {slot.name: slot.label for slot in slots(run.analysis.inputs)}
    for source in run.sources:
        pairs.append((labels[source.slot], source.name))
        pairs += [("File", f"{file.name} (SHA-256 {file.sha256})") for file in source.record.files]
        pairs += source.record.settings
    return pairs
