#!/usr/bin/env python3
"""Holds the staged copies, the ranking of cores and the hybrid job against their targets.

Usage: bench/feeding.py GPUDYNO [staged] [cores] [hybrid]. Exits 1 if a target is missed.
"""

import json
import subprocess
import sys
from itertools import combinations
from typing import Any

Result = dict[str, Any]


def run(gpudyno: str, *names: str) -> Result:
    command = [gpudyno, "run", *names, "--device", "cuda:0", "--json", "-"]
    result: Result = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    return result


def medians(result: Result, benchmark: str, param: str) -> dict[tuple[str, int], float]:
    return {
        (one["variant"], one["params"][param]): one["seconds"]["median"]
        for one in result["measurements"]
        if one["benchmark"] == benchmark and one["status"] == "ok"
    }


def report(what: str, value: float, least: float) -> bool:
    print(f"{what}: {value:.2f}, {'met' if value >= least else 'MISSED'} (at least {least})")
    return value >= least


def staged(gpudyno: str) -> bool:
    result = run(gpudyno, "transfer.upload", "transfer.download")
    met = True
    for benchmark, share in [("transfer.upload", 0.85), ("transfer.download", 0.75)]:
        seconds = medians(result, benchmark, "bytes")
        ours = seconds["staged", 1 << 30]
        met &= report(f"{benchmark}, 1 GiB, of pinned", seconds["pinned", 1 << 30] / ours, share)
        met &= report(f"{benchmark}, 1 GiB, of pageable", seconds["pageable", 1 << 30] / ours, 3)
        slack = min(
            max(1.1 * plain, plain + 5e-6) / seconds["staged", size]
            for (variant, size), plain in seconds.items()
            if variant == "pageable"
        )
        met &= report(f"{benchmark}, pageable and 10% or 5 us over staged, at worst", slack, 1)
    return met


def cores(gpudyno: str) -> bool:
    """Two runs contradict each other if they have no good core in common."""
    good = []
    for _ in range(5):
        saved = json.dumps(run(gpudyno, "cores.roundtrip")).encode()
        command = [gpudyno, "place", "--device", "cuda:0", "--from", "-", "--json", "-"]
        placed = subprocess.run(command, input=saved, stdout=subprocess.PIPE, check=True).stdout
        good.append(set(json.loads(placed)["placements"][0]["cpus"]))
        print("good cores:", sorted(good[-1]))
    return report(
        "fewest that two runs share", min(len(a & b) for a, b in combinations(good, 2)), 1
    )


def hybrid(gpudyno: str) -> bool:
    result = run(gpudyno, "hybrid")
    met = True
    for benchmark in ["hybrid.scale", "hybrid.multiply"]:
        seconds = medians(result, benchmark, "ranks")
        better = min(seconds["cpu", 1], seconds["card", 1])
        met &= report(f"{benchmark}, of the better side", better / seconds["together", 1], 0.95)
    return met


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    parts = {"staged": staged, "cores": cores, "hybrid": hybrid}
    outcomes = [parts[name](sys.argv[1]) for name in sys.argv[2:] or parts]
    sys.exit(0 if all(outcomes) else 1)
