"""Times a command on a recording from start to exit, and reads how long it ran once started."""

import os
import re
import statistics
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from harness import GPU, GPUDYNO, give_up


@dataclass
class Run:
    seconds: float
    started_seconds: float
    peak_bytes: int


def run(*arguments: str | Path, device: str = GPU) -> Run:
    start = time.perf_counter()
    with subprocess.Popen(
        [GPUDYNO, *arguments, "--device", device], stdout=subprocess.PIPE
    ) as process:
        said = " ".join((process.stdout.read() if process.stdout else b"").decode().split())
        _, status, usage = os.wait4(process.pid, 0)
    whole = time.perf_counter() - start
    times = re.search(r"iB in ([\d.]+) (m?s) (?:.* starting it took ([\d.]+) (m?s))?", said)
    if status != 0 or not times:
        give_up(f"gpudyno failed: {said}")
    inside, starting = (
        float(times[i] or 0) * (1e-3 if times[i + 1] == "ms" else 1) for i in (1, 3)
    )
    return Run(whole, inside - starting, usage.ru_maxrss * 1024)


def median_run(once: Callable[[], Run]) -> Run:
    runs = [once() for _ in range(5)]
    return Run(
        statistics.median(one.seconds for one in runs),
        statistics.median(one.started_seconds for one in runs),
        max(one.peak_bytes for one in runs),
    )
