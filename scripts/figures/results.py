#!/usr/bin/env python3
"""Times `compare` and `report` on the results of 1,000 hosts, with every output."""

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from harness import GPU, GPUDYNO, ROOT, Figure, give_up, show


def write_fleet(folder: str, gpus: int) -> list[Path]:
    host = json.loads((ROOT / "examples/results/h100.json").read_text())
    for part, key in (("devices", "id"), ("measurements", "device")):
        first = [one for one in host[part] if one[key] == GPU]
        for number in range(1, gpus):
            own = {key: f"cuda:{number}"} | ({"uuid": f"GPU-{number}"} if key == "id" else {})
            host[part] += [one | own for one in first]
    text = json.dumps(host, indent=2)
    files = [Path(folder, f"node{number}.json") for number in range(1000)]
    for file in files:
        file.write_text(text.replace('"node1"', f'"{file.stem}"'))
    return files


def seconds_and_bytes(command: str, gpus: int) -> tuple[float, int]:
    with tempfile.TemporaryDirectory() as folder:
        files = write_fleet(folder, gpus)
        outputs = [f"--{kind}={folder}/out.{kind}" for kind in ("json", "csv", "html")]
        start = time.monotonic()
        child = subprocess.Popen([GPUDYNO, command, *files, *outputs], stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        if status != 0:
            give_up(f"{command} did not pass")
        return time.monotonic() - start, usage.ru_maxrss * 1024


def figures() -> Iterator[Figure]:
    for command in ("compare", "report"):
        yield Figure(f"`{command}` of 1,000 results, s", seconds_and_bytes(command, 1)[0], most=10)
    seconds, peak = seconds_and_bytes("report", 8)
    yield Figure("`report` of 1,000 hosts with 8 GPUs each, s", seconds)
    yield Figure("Its peak memory, MB", peak / 1e6, most=400)


if __name__ == "__main__":
    show(figures())
