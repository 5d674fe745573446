"""The command line: `irtstudio [FILE]` opens the window, and `irtstudio run` works without it."""

import io
import os
import shlex
import sys
from collections.abc import Sequence

from irtstudio.cli.arguments import run_parser, window_parser
from irtstudio.cli.run import run_command
from irtstudio.errors import InputError
from irtstudio.importing.recipe import Recipe
from irtstudio.results.options import command_words

REFUSED, INTERRUPTED = 2, 130


def main(arguments: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if arguments is None else arguments)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        if words[:1] == ["run"]:
            run_command(run_parser().parse_args(words[1:]))
            return 0
        files = window_parser().parse_args(words).files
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
