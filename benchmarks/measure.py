"""Time whole processes, with their children."""

import os
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

#: What was measured, and the result in words.
Rows = Iterator[tuple[str, str]]


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float
    output: str


def python(*arguments: object, cwd: Path | None = None) -> Cost:
    launch = [sys.executable, "-S", Path(__file__).with_name("launch.py")]
    command = list(map(str, [*launch, sys.executable, *arguments]))
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{arguments} failed:\n{done.stderr[-3000:]}")
    *output, wall, cpu, megabytes = done.stdout.split()
    return Cost(float(wall), float(cpu), float(megabytes), " ".join(output))


def side_by_side(
    contenders: Mapping[str, Callable[[], Cost]], rounds: int
) -> dict[str, list[Cost]]:
    """Each one's rounds. They run at once on one core, so each change in its speed hits all alike.

    Only CPU times can be compared in this way. Only Linux can keep a process on one core.
    """

    def on_one_core(run: Callable[[], Cost]) -> Cost:
        if sys.platform == "linux":
            # This holds for the calling thread, and for the processes that it starts.
            os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
        return run()

    with ThreadPoolExecutor(len(contenders)) as pool:
        costs = [list(pool.map(on_one_core, contenders.values())) for _ in range(rounds)]
    return {name: [each[number] for each in costs] for number, name in enumerate(contenders)}


def best(contenders: Mapping[str, Callable[[], Cost]], rounds: int) -> dict[str, Cost]:
    """Each one's cheapest round. They take turns, so a busy spell hits all alike."""
    costs = [{name: run() for name, run in contenders.items()} for _ in range(rounds)]
    return {name: min((each[name] for each in costs), key=lambda c: c.cpu) for name in contenders}
