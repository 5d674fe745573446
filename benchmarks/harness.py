"""Times our code and the peers on the same data, one after the other."""

import json
import os
import resource
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pandas as pd

Value = TypeVar("Value")
PEERS = Path(os.environ.get("IRTSTUDIO_PEERS", Path(__file__).parent / ".peers"))
ROWS: dict[str, tuple[str, Callable[["Bench"], None]]] = {}

_PYTHON = """
import json, sys, time, warnings
import numpy as np, pandas as pd, mirt
warnings.simplefilter("ignore")
tables = [pd.read_csv(name) for name in sys.argv[1:]]
x = tables[0].select_dtypes("number").fillna(-1).to_numpy().astype(int)
{setup}
times = []
while len(times) < 3 and sum(times) < 3:
    start = time.perf_counter()
    fit = {call}
    times.append(time.perf_counter() - start)
print("\\n" + json.dumps([float(np.median(times)), *np.ravel({result}).tolist()]))
"""
_R = """
tables <- lapply(commandArgs(TRUE), read.csv)
x <- as.matrix(tables[[1]])
suppressMessages({{ {setup} }})
times <- c()
while (length(times) < 3 && sum(times) < 3) times <- c(times, system.time(fit <- {call})[["elapsed"]])
cat("\\n[", paste(format(c(median(times), {result}), digits = 15), collapse = ","), "]\\n")
"""


def benchmark(title: str) -> Callable[[Callable[["Bench"], None]], Callable[["Bench"], None]]:
    """Registers a row. Each runs in a process of its own, so that its peak memory is its own."""

    def register(row: Callable[["Bench"], None]) -> Callable[["Bench"], None]:
        ROWS[f"{row.__module__.rpartition('.')[2]}.{row.__name__}"] = title, row
        return row

    return register


@dataclass
class Bench:
    rng: np.random.Generator
    folder: Path
    with_peers: bool
    seconds: float = float("nan")
    peak_mb: float = 0.0
    remarks: list[str] = field(default_factory=list)
    missed: list[str] = field(default_factory=list)

    def time(self, work: Callable[[], Value], budget: float = 3) -> tuple[float, Value]:
        """The median of up to five runs, in about `budget` seconds."""
        times: list[float] = []
        while len(times) < 5 and sum(times) <= budget:
            value = None  # so that two results are never held at once
            start = time.perf_counter()
            value = work()
            times.append(time.perf_counter() - start)
        return float(np.median(times)), value

    def ours(
        self, work: Callable[[], Value], within: float | None = None, megabytes: float | None = None, budget: float = 3
    ) -> Value:
        """Times the row's main work, against its limits."""
        seconds, value = self.time(work, budget)
        self.record(seconds, within, megabytes)
        return value

    def record(self, seconds: float, within: float | None = None, megabytes: float | None = None) -> None:
        self.seconds = seconds
        whose = resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN
        self.peak_mb = max(resource.getrusage(each).ru_maxrss for each in whose) / 1024
        if within:
            self.require(self.seconds <= within, f"target {within:g} s")
        if megabytes:
            self.require(self.peak_mb <= megabytes, f"target {megabytes:,.0f} MB")

    def require(self, met: bool, words: str) -> None:
        (self.remarks if met else self.missed).append(words)

    def csv(self, table: Any, name: str = "data") -> Path:
        """Writes a DataFrame, or a matrix of scores in which negative means missing."""
        if isinstance(table, np.ndarray):
            frame = pd.DataFrame(table, columns=[f"i{j:03d}" for j in range(1, table.shape[1] + 1)])
            table = frame.astype("Int8").mask(frame < 0) if (table < 0).any() else frame
        table.to_csv(path := self.folder / f"{name}.csv", index=False)
        return path

    def peer(
        self, name: str, files: list[Path], call: str, *, setup: str = "", result: str = "0", target: float = 0
    ) -> list[float] | None:
        """Times `call` in PyPI mirt if `name` starts with PyPI, and otherwise in R, and returns `result`.

        The code sees the files as `tables`, the first as the matrix `x`, and the call's value as `fit`.
        """
        if not self.with_peers:
            return None
        python = name.startswith("PyPI")
        program = PEERS / "python/bin/python" if python else PEERS / "r/bin/Rscript"
        # conda-forge has no psychotools; Debian does.
        program = Path("/usr/bin/Rscript") if name == "psychotools" else program
        script = self.folder / "peer.txt"
        script.write_text((_PYTHON if python else _R).format(setup=setup, call=call, result=result))
        done = subprocess.run([program, script, *files], capture_output=True, text=True, check=False)
        if done.returncode:
            raise RuntimeError(f"{name} failed; benchmarks/install-peers installs it.\n{done.stderr[-2000:]}")
        seconds, *values = json.loads(done.stdout.strip().splitlines()[-1])
        words = f"{name} {seconds:.3g} s ({seconds / self.seconds:,.1f}×{f', target {target:g}×' if target else ''})"
        self.require(seconds / self.seconds >= target, words)
        return values
