"""Time whole processes, with their children."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

#: What was measured, and the result in words.
Rows = Iterator[tuple[str, str]]


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float
    output: str


def measure(*command: object, cwd: Path | None = None) -> Cost:
    with tempfile.TemporaryFile("w+") as log:
        start = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), cwd=cwd, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        wall, process.returncode = time.perf_counter() - start, status
        log.seek(0)
        output = log.read()
    if status:
        sys.exit(f"{command} failed:\n{output[-3000:]}")
    size = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Cost(wall, usage.ru_utime + usage.ru_stime, size, output)


def python(*arguments: object, cwd: Path | None = None) -> Cost:
    return measure(sys.executable, *arguments, cwd=cwd)


def best(contenders: Mapping[str, Callable[[], Cost]], rounds: int) -> dict[str, Cost]:
    """Each one's cheapest round. They take turns, so a busy spell hits all alike."""
    costs = [{name: run() for name, run in contenders.items()} for _ in range(rounds)]
    return {name: min((each[name] for each in costs), key=lambda c: c.cpu) for name in contenders}
