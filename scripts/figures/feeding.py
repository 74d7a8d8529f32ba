#!/usr/bin/env python3
"""Holds the staged copies, the ranking of cores and the hybrid job against their targets."""

import json
from collections.abc import Iterator
from itertools import chain, combinations

from harness import GPU, Figure, find, gpudyno, rate, ratio, seconds, show


def staged() -> Iterator[Figure]:
    result = gpudyno("run", "transfer.upload", "transfer.download", "--device", GPU)
    for way in ("upload", "download"):
        name = f"transfer.{way}"
        ours, pinned, pageable = (
            rate(find(result, GPU, name, variant, bytes=1 << 30))
            for variant in ("staged", "pinned", "pageable")
        )
        yield ratio(f"Staged {way} of 1 GiB over pinned", ours, pinned, "GB/s", least=0.85)
        yield ratio("The same over pageable", ours, pageable, "GB/s", least=3)
        excess, size = max(
            (
                seconds(find(result, GPU, name, "staged", **one["params"]))
                / max(1.1 * seconds(one), seconds(one) + 5e-6),
                one["params"]["bytes"],
            )
            for one in result["measurements"]
            if (one["benchmark"], one["variant"], one["status"]) == (name, "pageable", "ok")
        )
        what = "Its time over pageable's plus 10% or 5 µs, at the worst size"
        yield Figure(what, excess, f"{size:,} bytes", most=1)


def cores() -> Iterator[Figure]:
    """Two runs contradict each other if they have no good core in common."""
    good = []
    for _ in range(5):
        saved = json.dumps(gpudyno("run", "cores.roundtrip", "--device", GPU))
        placed = gpudyno("place", "--device", GPU, "--from", "-", feed=saved)
        good.append(set(placed["placements"][0]["cpus"]))
    shared = min(len(a & b) for a, b in combinations(good, 2))
    counts = ", ".join(str(len(one)) for one in good)
    yield Figure("Fewest good cores that two of five runs share", shared, counts, least=1)


def hybrid() -> Iterator[Figure]:
    result = gpudyno("run", "hybrid", "--device", GPU)
    for name, unit in [("hybrid.scale", "GB/s"), ("hybrid.multiply", "TFLOP/s")]:
        together, *sides = (
            rate(find(result, GPU, name, variant)) for variant in ("together", "cpu", "card")
        )
        yield ratio(f"`{name}` over its better side", together, max(sides), unit, least=0.95)


if __name__ == "__main__":
    show(chain(staged(), cores(), hybrid()))
