#!/usr/bin/env python3
"""Holds the local detector against `seti`: its time, its false alarms and its sensitivity."""

import csv
import importlib
import math
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from harness import GPU, GPUDYNO, Figure, gpudyno, output_of, ratio, seconds, show
from numpy.typing import NDArray

special: Any = importlib.import_module("scipy.special")
SAMPLES = 1 << 25
CHANCE = math.exp(-12)
SHAPES = [
    (64, 1, "none", 0),
    (1024, 1, "none", 0),
    (1 << 20, 1, "none", 0),
    (1024, 1, "hann", 75),
    (1024, 1, "flattop", 0),
    (1024, 4, "none", 50),
    (256, 16, "hann", 75),
]


def noise(count: int, seed: int) -> NDArray[np.complex64]:
    parts = np.random.default_rng(seed).standard_normal(2 * count, np.float32)
    return (parts * np.float32(0.5**0.5)).view(np.complex64)


def spikes(path: Path, *options: object) -> list[dict[str, str]]:
    words = [str(option) for option in options]
    said = output_of(GPUDYNO, "spectrum", path, "--device", "cpu", *words, "--spikes", "-")
    return list(csv.DictReader(said.splitlines()))


def times(device: str, most: float) -> Iterator[Figure]:
    found = {
        (one["params"]["length"], one["variant"]): seconds(one)
        for one in gpudyno("run", "spectrum.spikes", "--device", device)["measurements"]
        if one["status"] == "ok"
    }
    lengths = [length for length, variant in found if variant == "local"]
    for low, high in [(64, 256), (512, 2048), (4096, 16384), (32768, 131072), (1 << 18, 1 << 20)]:
        worst = max(
            (length for length in lengths if low <= length <= high),
            key=lambda length: found[length, "local"] / found[length, "fused"],
        )
        what = f"`local` over `fused` on `{device}`, the worst of lengths {low} to {high} ({worst})"
        yield ratio(what, found[worst, "local"], found[worst, "fused"], "ms", most=most)


def false_alarms(what: str, found: int, stated: float) -> Figure:
    basis = f"{found} and {stated:.0f}"
    return Figure(f"False spikes over those stated: {what}", found / stated, basis, 0.333, 3)


def long_recordings(path: Path) -> Iterator[Figure]:
    noise(SAMPLES, 1).tofile(path)
    for length, integrate, window, overlap in [*SHAPES, (1024, 256, "none", 0)]:
        chance = CHANCE * integrate
        threshold = special.gammainccinv(integrate, chance) / integrate
        options = ["--length", length, "--integrate", integrate, "--window", window]
        found = spikes(path, *options, "--overlap", f"{overlap}%", "--threshold", threshold)
        what = f"length {length}, window {window}, overlap {overlap}%, {integrate} a row"
        yield false_alarms(what, len(found), chance * SAMPLES / (1 - overlap / 100) / integrate)


def short_recordings(folder: Path) -> Iterator[Figure]:
    for length, rows in [(64, 4), (1024, 1), (1024, 4)]:
        recordings, threshold = 400, round(math.log(length * rows * 4))

        def count(seed: int, length: int = length, rows: int = rows, at: int = threshold) -> int:
            path = folder / f"{seed}.cf32"
            noise(length * rows, seed).tofile(path)
            return len(spikes(path, "--length", length, "--threshold", at))

        with ThreadPoolExecutor() as pool:
            found = sum(pool.map(count, range(recordings)))
        stated = recordings * rows * (length - 1) * math.exp(-threshold)
        yield false_alarms(f"length {length}, recordings of {rows} rows", found, stated)


def half_found(path: Path, length: int, integrate: int, detector: str) -> float:
    """The strength in dB at which a tone is found in half of the rows."""
    count = length * integrate * min(2048, SAMPLES // length // integrate)
    background = noise(count, 2)
    tone = np.tile(np.array([1, 1j, -1, -1j], np.complex64), count // 4)
    usual = special.gammainccinv(integrate, math.exp(-22)) / integrate - 1
    steps, shares = np.arange(-1, 2.6, 0.5), []
    for decibels in steps:
        (background + tone * np.float32((usual * 10 ** (decibels / 10) / length) ** 0.5)).tofile(
            path
        )
        found = spikes(path, "--length", length, "--integrate", integrate, "--detector", detector)
        shares.append(len(found) * length * integrate / count)
    return float(np.interp(0.5, shares, steps))


def figures() -> Iterator[Figure]:
    yield from times(GPU, 1.1)
    yield from times("cpu", 1.25)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "noise.cf32")
        yield from long_recordings(path)
        yield from short_recordings(Path(folder))
        for length, integrate in [(128, 1), (1024, 1), (16384, 1), (1024, 16)]:
            local, seti = (half_found(path, length, integrate, one) for one in ("local", "seti"))
            what = f"dB more than `seti` needs to find half: length {length}, {integrate} a row"
            yield Figure(what, round(local - seti, 2), most=0.3)


if __name__ == "__main__":
    show(figures())
