"""Measures masking on a large output: `python -m benchmarks.large_output [MEGABYTES]`.

It compares Robot alone with runs that learn one secret, and fifty, after all else has been written. Time is CPU time,
so that other load on the machine matters less. It runs on Linux only.
"""

import os
import random
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

MOST_MEMORY = 1.3
MOST_TIME = 1.5
MESSAGE_BYTES = 10_000

SUITE = """*** Settings ***
{library}

*** Test Cases ***
Writes A Lot
    ${{text}}=    Evaluate    pathlib.Path(r"${{CURDIR}}/text.txt").read_text()
    FOR    ${{number}}    IN RANGE    {messages}
        Log    ${{number}} ${{text}}
    END

Learns Secrets Late
    ${{secrets}}=    Evaluate    list(map(robot.api.types.Secret, {secrets}))    modules=robot.api.types
"""


@dataclass(frozen=True)
class Cost:
    cpu_seconds: float
    mebibytes: float


def run(megabytes: int, secret_count: int) -> Cost:
    """Without secrets, the suite doesn't import the library."""
    draw = random.Random(1)
    secrets = [f"sk-{draw.randbytes(12).hex()}" for _ in range(50)]
    rows = (f'{{"id": {draw.randrange(10**6)}, "title": "Song {row}", "played": true}}' for row in range(1000))
    text = f"{secrets[0]} {', '.join(rows)}"[:MESSAGE_BYTES]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "text.txt").write_text(text)
        library = "Library    RobotMCPLibrary" if secret_count else ""
        messages = megabytes * 10**6 // MESSAGE_BYTES
        suite = folder / "large.robot"
        suite.write_text(SUITE.format(library=library, messages=messages, secrets=secrets[:secret_count]))
        cost = _measure([sys.executable, "-m", "robot", "--console", "none", "--outputdir", name, str(suite)])
        with (folder / "output.xml").open() as output:
            if secret_count and any(secrets[0] in line for line in output):
                raise SystemExit("The secret was not masked.")
    return cost


def _measure(command: list[str]) -> Cost:
    if sys.platform != "linux":
        raise SystemExit("This benchmark runs on Linux only.")
    _, status, usage = os.wait4(os.posix_spawn(command[0], command, os.environ), 0)
    if status:
        raise SystemExit("The run failed.")
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def main() -> int:
    megabytes = int(sys.argv[1]) if sys.argv[1:] else 300
    costs = {name: run(megabytes, count) for name, count in [("Robot alone", 0), ("1 secret", 1), ("50 secrets", 50)]}
    for name, cost in costs.items():
        print(f"{name}: {cost.cpu_seconds:.1f} s of CPU, {cost.mebibytes:.0f} MiB")
    alone, one, fifty = costs.values()
    memory = max(one.mebibytes, fifty.mebibytes) / alone.mebibytes
    time = fifty.cpu_seconds / one.cpu_seconds
    print(f"Peak memory, against Robot alone: {memory:.2f} (at most {MOST_MEMORY})")
    print(f"Time of 50 secrets, against one: {time:.2f} (at most {MOST_TIME})")
    return int(memory > MOST_MEMORY or time > MOST_TIME)


if __name__ == "__main__":
    sys.exit(main())
