#!/usr/bin/env python3
"""Holds the tuned matrix product against cuBLAS, launches against 200 ms, and the forecasts of
`gpudyno offload` against measured times. Prints a Markdown table, and exits 1 on a miss.

Usage: bench/gemm.py [BUILD_FOLDER [FOLDER_FOR_RESULTS]], after scripts/test has built the rivals.
"""

import json
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from machine import CARD, Result, Target, output_of

TYPES = ("f32", "f64")
MIB = 2**20


def measure(build: Path, saved: Path, *arguments: str) -> Result:
    output_of(build / "gpudyno", "run", *arguments, "--json", saved)
    return dict(json.loads(saved.read_text()))


def sizes(*orders: int) -> list[str]:
    return [f"--size={order}" for order in orders]


def seconds(result: Result, benchmark: str, variant: str, **params: Any) -> float:
    return next(
        float(one["seconds"]["median"])
        for one in result["measurements"]
        if (one["benchmark"], one["variant"]) == (benchmark, variant)
        and params.items() <= one["params"].items()
    )


def tuned_against_cublas(build: Path, folder: Path) -> Iterator[Target]:
    result = measure(build, folder / "ladder.json", "gemm", *sizes(4096), "--device", CARD)
    for kind, least in zip(TYPES, (0.9, 0.8), strict=True):
        vendor, tuned = (
            seconds(result, "gemm.multiply", v, type=kind) for v in ("vendor", "tuned")
        )
        yield Target(f"`tuned` over cuBLAS, {kind}, order 4096", vendor / tuned, least=least)


def launches(build: Path) -> Iterator[Target]:
    for size in ("8192", "2x2x4000000"):
        lines = output_of(build / "bench/longest_launch", CARD, size).splitlines()
        _, kind, variant, count, longest = max(map(str.split, lines), key=lambda w: float(w[-1]))
        what = f"Longest launch at size {size}, s ({variant} {kind}, one of {count})"
        yield Target(what, float(longest), most=0.2)


def forecasts(build: Path, folder: Path) -> Iterator[Target]:
    """The forecasts see only a default run, and none of the times that they are held against."""
    default = folder / "default.json"
    measure(build, default, "--device", "cpu", "--device", CARD)
    ends = ("gemm.roundtrip", "offload.add", "--quick")
    card = measure(
        build, folder / "card.json", *ends, *sizes(100, 2000, 3000, 4096, 8192), "--device", CARD
    )
    cpu = measure(build, folder / "cpu.json", *ends, *sizes(100, 2000, 4096), "--device", "cpu")

    def forecast(*job: str) -> Result:
        answer = output_of(build / "gpudyno", "offload", "--from", default, *job, "--json", "-")
        return dict(next(one for one in json.loads(answer)["forecasts"] if one["device"] == CARD))

    def close(what: str, told: Result, measured: float) -> Target:
        return Target(f"Forecast's error, {what}", abs(told["seconds"] / measured - 1), most=0.2)

    def right_side(what: str, told: Result, speed_up: float) -> Target:
        side, lead = ("card", speed_up) if told["worth_it"] else ("CPU", 1 / speed_up)
        return Target(f"Measured lead of the side picked, {what}: the {side}", lead, least=1)

    for kind in TYPES:
        for order in (100, 2000, 3000, 4096, 8192):
            what = f"{kind} product of order {order}"
            told = forecast(f"--product={order}", f"--type={kind}")
            there = seconds(card, "gemm.roundtrip", "vendor", type=kind, n=order)
            # The CPU takes long at the largest order, and surely no less than at half of it.
            if order != 3000:
                here = seconds(cpu, "gemm.multiply", "vendor", type=kind, n=min(order, 4096))
                yield right_side(what, told, here / there)
            if order >= 2000:
                yield close(what, told, there)
    for memory in ("pinned", "pageable"):
        for size in (64 * MIB, 256 * MIB):
            what = f"add of {size // MIB} MiB, {memory}"
            told = forecast(f"--add={size}", f"--host-memory={memory}")
            there = seconds(card, "offload.add", memory, bytes=size)
            yield right_side(what, told, seconds(cpu, "offload.add", "direct", bytes=size) / there)
            yield close(what, told, there)


def main() -> int:
    build = Path(sys.argv[1] if len(sys.argv) > 1 else "build").resolve()
    missed = False
    print("| Figure | Measured | Target | |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(sys.argv[2] if len(sys.argv) > 2 else scratch)
        for part in (
            tuned_against_cublas(build, folder),
            launches(build),
            forecasts(build, folder),
        ):
            for target in part:
                print(target.row(), flush=True)
                missed = missed or not target.met()
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
