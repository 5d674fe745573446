"""A clean computer with no network, on which a user runs programs."""

import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from installer.host import Failure, say

# A space and letters beyond ASCII, as in many a real home folder.
USER = "Zoë Müller"
PATIENCE = 600


def expect(held: object, claim: str, detail: object = "") -> None:
    if not held:
        raise Failure(f"It is not so that {claim}.\n{detail}")
    say(f"ok  {claim}")


@dataclass(frozen=True)
class Machine:
    """`entry` is what goes before a command to run it there. Commands start in `documents`."""

    entry: Sequence[object]
    environment: Mapping[str, str]
    home: Path
    documents: Path

    def start(self, *words: object, output: int = subprocess.PIPE) -> subprocess.Popen[str]:
        return subprocess.Popen(
            [str(word) for word in (*self.entry, *words)],
            env=self.environment,
            cwd=self.documents,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            encoding="utf-8",
            errors="replace",
        )

    def run(self, *words: object, status: int = 0, output: int = subprocess.PIPE) -> str:
        """What the command prints, provided that it ends with `status`."""
        process = self.start(*words, output=output)
        try:
            printed, complaints = process.communicate(timeout=PATIENCE)
        finally:
            process.kill()
        if process.returncode != status:
            command = " ".join(map(str, words))
            raise Failure(f"{command} ended with {process.returncode}, not {status}.\n{complaints or printed}")
        return printed
