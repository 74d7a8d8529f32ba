#!/usr/bin/env python3
"""Holds the sweep of SETI@home's work unit against CuPy, and exits 1 if a target is missed.

Usage: bench/sweep.py GPUDYNO WORK_UNIT.sah

The targets are set for an H100. CuPy works on resident noise of the work unit's size, since its
time does not depend on the values, and its answer is checked on a planted tone.
"""

import re
import statistics
import subprocess
import sys
import time
from typing import Any

import cupy  # type: ignore[import-not-found]

LENGTH, ROWS, RATES = 131072, 8, 21639
STEP = 0.333 / LENGTH**2
BATCH = 64
ROUNDS = 3

DECHIRP = cupy.ElementwiseKernel(
    "complex64 sample, float64 chirp, float64 square",
    "complex64 turned",
    """double half_turns = -chirp * square;
       float sine, cosine;
       sincospif(half_turns - 2 * rint(half_turns / 2), &sine, &cosine);
       turned = sample * complex<float>(cosine, sine);""",
)
POWER = cupy.ElementwiseKernel("complex64 x", "float32 p", "p = norm(x)")


def cupy_sweep(samples: Any, squares: Any, chirps: Any) -> tuple[int, int]:
    """The rate's number and the bin of the strongest spike."""
    bins, ratios = [], []
    for first in range(0, RATES, BATCH):
        turned = DECHIRP(samples, chirps[first : first + BATCH, None], squares)
        power = POWER(cupy.fft.fft(turned.reshape(-1, LENGTH)))
        mean = power.mean(axis=1)
        power[:, 0] = 0
        bins.append(power.argmax(axis=1))
        ratios.append(cupy.take_along_axis(power, bins[-1][:, None], 1)[:, 0] / mean)
    best = int(cupy.concatenate(ratios).argmax())
    return best // ROWS, int(cupy.concatenate(bins)[best])


def cupy_seconds() -> float:
    numbers = cupy.arange(ROWS * LENGTH, dtype="float64")
    chirps = (cupy.arange(RATES) - RATES // 2) * STEP
    noise = cupy.random.default_rng(1).standard_normal(2 * len(numbers)).view("complex128")
    tone = cupy.exp(1j * cupy.pi * (numbers / 2 + chirps[777] * numbers**2))
    samples = (noise + tone).astype("complex64")
    times = []
    for _ in range(1 + ROUNDS):
        start = time.perf_counter()
        found = cupy_sweep(samples, numbers**2, chirps)
        times.append(time.perf_counter() - start)
        if found != (777, LENGTH // 4):
            sys.exit(f"CuPy found the tone at {found}")
    return statistics.median(times[1:])


def search_seconds(program: str, unit: str, lengths: list[int], spikes: int) -> float:
    command = [program, "spectrum", unit, "--device", "cuda:0", "--whiten", "--chirp-range", "20"]
    command += ["--length", ",".join(map(str, lengths)), "--spikes", "-"]
    times = []
    for _ in range(ROUNDS):
        done = subprocess.run(command, capture_output=True, text=True, check=True)
        took = re.search(r"search took ([\d.]+) (m?)s", " ".join(done.stderr.split()))
        if took is None or done.stdout.count("\n") != 1 + spikes:
            sys.exit(f"expected {spikes} spikes and a time:\n{done.stdout}{done.stderr}")
        times.append(float(took[1]) * (1e-3 if took[2] else 1))
    return statistics.median(times)


def main() -> int:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    whole = search_seconds(sys.argv[1], sys.argv[2], [2**power for power in range(5, 18)], 13)
    longest = search_seconds(sys.argv[1], sys.argv[2], [LENGTH], 11)
    rival = cupy_seconds()
    print(f"lengths 32 to {LENGTH}: {whole:.3f} s, target 0.5")
    print(f"length {LENGTH}: {longest:.3f} s, CuPy {rival:.3f} s: {rival / longest:.1f}x, target 3")
    return int(whole > 0.5 or rival < 3 * longest)


if __name__ == "__main__":
    sys.exit(main())
