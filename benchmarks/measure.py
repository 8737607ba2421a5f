"""Time whole processes, with their children."""

import subprocess
import sys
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


def python(*arguments: object, cwd: Path | None = None) -> Cost:
    launch = [sys.executable, "-S", Path(__file__).with_name("launch.py")]
    command = list(map(str, [*launch, sys.executable, *arguments]))
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{arguments} failed:\n{done.stderr[-3000:]}")
    *output, wall, cpu, megabytes = done.stdout.split()
    return Cost(float(wall), float(cpu), float(megabytes), " ".join(output))


def take_turns(contenders: Mapping[str, Callable[[], Cost]], rounds: int) -> dict[str, list[Cost]]:
    """Each one's rounds. They take turns, so a busy spell hits all alike."""
    costs = [{name: run() for name, run in contenders.items()} for _ in range(rounds)]
    return {name: [each[name] for each in costs] for name in contenders}


def best(contenders: Mapping[str, Callable[[], Cost]], rounds: int) -> dict[str, Cost]:
    """Each one's cheapest round."""
    costs = take_turns(contenders, rounds)
    return {name: min(each, key=lambda cost: cost.cpu) for name, each in costs.items()}
