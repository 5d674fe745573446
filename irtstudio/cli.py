"""The command line: `irtstudio [FILE]` opens the window, and `irtstudio run` works without it."""

import argparse
import io
import os
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from irtstudio.analyses.catalogue import ANALYSES
from irtstudio.analyses.shared.declaration import AnyAnalysis, Slot, Work, slots
from irtstudio.data.bank import Bank
from irtstudio.data.dataset import Dataset
from irtstudio.errors import InputError
from irtstudio.files import reading
from irtstudio.importing.examples import EXAMPLES, find_example
from irtstudio.importing.readers import READERS
from irtstudio.importing.recipe import Recipe, load_recipe, save_recipe
from irtstudio.importing.responses import read_responses
from irtstudio.project.runs import Entry, Run, perform
from irtstudio.psychometrics.progress import Progress
from irtstudio.reports import plain
from irtstudio.reports.contents import ReportOptions
from irtstudio.results.options import command_words, describe, make_options, values_of
from irtstudio.version import VERSION

REFUSED, INTERRUPTED = 2, 130


def main(arguments: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if arguments is None else arguments)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        if words[:1] == ["run"]:
            _run(_run_parser().parse_args(words[1:]))
            return 0
        files = _window_parser().parse_args(words).files
        from irtstudio.gui.app import launch

        return launch(files)
    except InputError as error:
        print(f"irtstudio: {error}", *_remedy_lines(error), sep="\n", file=sys.stderr)
        return REFUSED
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0


def _remedy_lines(error: InputError) -> list[str]:
    options = [(remedy.label.rstrip("…"), command_words(Recipe, remedy.changes)) for remedy in error.remedies]
    return [f"  {label}: {shlex.join(words)}" for label, words in options if words]


def _window_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "irtstudio",
        description="Open the IRT Studio window.",
        epilog="To work without it: irtstudio run --help",
    )
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE", help="a project, or response files")
    parser.add_argument("--version", action="version", version=f"IRT Studio {VERSION}")
    return parser


def _run_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("irtstudio run", description="Run an analysis without the window.")
    commands = parser.add_subparsers(dest="analysis", required=True, metavar="ANALYSIS")
    for analysis in ANALYSES.values():
        usage = "%(prog)s FILE... [options]"
        own = commands.add_parser(
            analysis.key, help=analysis.purpose, description=analysis.purpose, usage=usage, allow_abbrev=False
        )
        _add_arguments(own, analysis)
    return parser


def _add_arguments(parser: argparse.ArgumentParser, analysis: AnyAnalysis) -> None:
    inputs = slots(analysis.inputs)
    files = "; then ".join(slot.help.rstrip(".").lower() for slot in inputs if slot.positional)
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE", help=files or argparse.SUPPRESS)
    for slot in inputs:
        if not slot.positional:
            flag = f"--{slot.name.replace('_', '-')}"
            parser.add_argument(flag, type=Path, metavar="FILE", required=not slot.optional, help=slot.help)
    _add_options(parser.add_argument_group(analysis.title.lower()), analysis.options)
    group = parser.add_argument_group("reading the files")
    for kind in dict.fromkeys(slot.kind for slot in inputs):
        if kind is Dataset:
            group.add_argument("--example", choices=EXAMPLES, help="Use a simulated example in place of FILE.")
            group.add_argument("--recipe", type=Path, metavar="FILE", help="Start from a saved import recipe.")
            group.add_argument("--save-recipe", type=Path, metavar="FILE", help="Save these choices as a recipe.")
            _add_options(group, Recipe)
        elif kind in READERS:
            _add_options(group, READERS[kind].recipe)
    group = parser.add_argument_group("output")
    group.add_argument("--out", type=Path, metavar="REPORT.xlsx", help="Also write the Excel report.")
    group.add_argument("--csv", type=Path, metavar="FOLDER", help="Also write each table as a CSV file.")
    group.add_argument("--project", type=Path, metavar="FILE", help="Also save the inputs and the run as a project.")
    group.add_argument("--json", action="store_true", help="Print the result as JSON.")
    group.add_argument("--tables", metavar="NAME,NAME", help="Compute and print only these tables.")
    _add_options(group, ReportOptions)


def _add_options(group: Any, options: type) -> None:
    for each in describe(options):
        help = f"{each.label}. {each.help}".replace("%", "%%")
        common = {"dest": f"{options.__name__}.{each.name}", "default": argparse.SUPPRESS}
        if each.kind is bool:
            words = f"Turn off: {help}" if each.default else help
            group.add_argument(each.flag, action="store_const", const=not each.default, help=words, **common)
        else:
            choices = "|".join(str(choice) for choice in each.choices if choice is not None)
            one = choices or ("FILE" if each.picks == "file" else "TEXT" if each.kind is str else "N")
            shape = {"one": one, "list": f"{one},...", "mapping": f"NAME={one},..."}[each.shape]
            default = f" Default: {typed}." if (typed := each.typed(each.default)) else ""
            group.add_argument(each.flag, metavar=shape, help=help + default, **common)


def _given(arguments: argparse.Namespace, options: type) -> dict[str, Any]:
    prefix = f"{options.__name__}."
    return {name.removeprefix(prefix): value for name, value in vars(arguments).items() if name.startswith(prefix)}


def _run(arguments: argparse.Namespace) -> None:
    analysis = ANALYSES[arguments.analysis]
    options = make_options(analysis.options, _given(arguments, analysis.options))
    contents = make_options(ReportOptions, _given(arguments, ReportOptions))
    if contents != ReportOptions() and not arguments.out:
        raise InputError("The choice of contents applies to the Excel report. Ask for one with --out.")
    if arguments.out and arguments.out.suffix.lower() != ".xlsx":
        raise InputError(f"The report's name must end in .xlsx, unlike {arguments.out.name}.")
    keys = [key.strip() for key in arguments.tables.split(",")] if arguments.tables else None
    progress = Progress(_show_progress if sys.stderr.isatty() else None)
    try:
        inputs, entries = _read_inputs(analysis, arguments, progress.part(0, 0.3))
        # A report and a project are whole, whatever is printed.
        work = Work(progress.part(0.3, 0.7), None if arguments.out or arguments.project else keys)
        run = perform(analysis, inputs, options, work)
        tables = run.tables(keys)
        _write_files(arguments, run, entries, keys, contents, progress.part(0.7, 1))
    finally:
        if progress.listener:
            print("\r" + " " * 50, end="\r", file=sys.stderr)
    print(plain.as_json(run, tables) if arguments.json else "\n".join(plain.as_lines(run, tables, whole=bool(keys))))


def _show_progress(fraction: float, stage: str) -> None:
    print(f"\r{fraction:4.0%} {stage:<44}", end="", file=sys.stderr, flush=True)


def _files_by_slot(inputs: Sequence[Slot], arguments: argparse.Namespace) -> dict[str, list[Path]]:
    left, files = list(arguments.files), {}
    for slot in inputs:
        if not slot.positional:
            files[slot.name] = [path] if (path := getattr(arguments, slot.name)) else []
            continue
        count = len(left) if slot.kind is Dataset or slot.several else 1
        files[slot.name], left = left[:count], left[count:]
        if slot.kind is Dataset and arguments.example:
            left, files[slot.name] = files[slot.name], list(find_example(arguments.example).paths)
        if not files[slot.name] and not slot.optional:
            raise InputError(f"Name a file for “{slot.label}”: {slot.help}")
    if left:
        raise InputError(f"{left[0]} is one file too many for {arguments.analysis}.")
    return files


def _read_inputs(
    analysis: AnyAnalysis, arguments: argparse.Namespace, progress: Progress
) -> tuple[dict[str, list[Entry]], list[Entry]]:
    """The entries for each slot, and all that a project needs to hold them."""
    inputs = slots(analysis.inputs)
    files, read = _files_by_slot(inputs, arguments), {}
    named = [path for paths in files.values() for path in paths]
    _protect(arguments, named)
    # Responses come last, because a bank that will score them says which columns are items.
    known: Sequence[str] = ()
    earlier: list[Entry] = []
    for slot in sorted(inputs, key=lambda slot: slot.kind is Dataset):
        if slot.kind is not Dataset and slot.kind not in READERS:
            from irtstudio.project.borrowing import borrow_runs

            read[slot.name], lineage = borrow_runs(files[slot.name], slot.kind)
            earlier += lineage
            continue
        if slot.kind is Dataset and files[slot.name]:
            values: list[Any] = [_read_dataset(files[slot.name], arguments, known, progress)]
        else:
            values = [_read_other(slot.kind, path, arguments) for path in files[slot.name]]
            if slot.kind is Bank and not slot.optional:
                known = values[0].names
        read[slot.name] = [Entry(value) for value in values]
    for kind in {slot.kind for slot in inputs} - {slot.kind for slot in inputs if files[slot.name]}:
        recipe = Recipe if kind is Dataset else READERS[kind].recipe if kind in READERS else None
        if recipe and (unused := [each.flag for each in describe(recipe) if each.name in _given(arguments, recipe)]):
            raise InputError(f"{unused[0]} says how to read a file that was not given.")
    entries = {entry.id: entry for each in (earlier, *read.values()) for entry in each}
    return read, list(entries.values())


def _read_other(kind: type, path: Path, arguments: argparse.Namespace) -> Any:
    return READERS[kind].read(path, make_options(READERS[kind].recipe, _given(arguments, READERS[kind].recipe)))


def _read_dataset(
    paths: list[Path], arguments: argparse.Namespace, known: Sequence[str], progress: Progress
) -> Dataset:
    start = find_example(arguments.example).recipe if arguments.example else Recipe()
    start = load_recipe(arguments.recipe) if arguments.recipe else start
    recipe = make_options(Recipe, values_of(start) | _given(arguments, Recipe))
    _protect(arguments, [Path(name) for name in (recipe.key, recipe.join) if name])
    dataset = read_responses(paths, recipe, known, progress)
    if arguments.save_recipe:
        save_recipe(recipe, arguments.save_recipe)
    return dataset


def _protect(arguments: argparse.Namespace, sources: list[Path]) -> None:
    outputs = [arguments.out, arguments.project, getattr(arguments, "save_recipe", None)]
    for source in sources:
        same = [path for path in outputs if path and path.resolve() == source.resolve()]
        if same or (arguments.csv and arguments.csv.resolve() == source.resolve().parent):
            raise InputError(
                f"The output could overwrite {source.name}, which is an input. Choose another name or folder."
            )


def _write_files(
    arguments: argparse.Namespace,
    run: Run,
    entries: list[Entry],
    keys: list[str] | None,
    contents: ReportOptions,
    progress: Progress,
) -> None:
    if arguments.project:
        from irtstudio.project.storage import save_project

        save_project([*entries, Entry(run)], arguments.project)
    if arguments.csv:
        with reading(arguments.csv):
            arguments.csv.mkdir(parents=True, exist_ok=True)
        for table in run.tables(keys):
            plain.write_csv(table, arguments.csv / f"{table.key}.csv")
    if arguments.out:
        from irtstudio.reports.workbook import write_workbook

        write_workbook([run], arguments.out, contents, progress)
