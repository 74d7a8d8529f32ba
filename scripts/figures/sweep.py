#!/usr/bin/env python3
"""Holds the sweep of drift rates and the pulse search against their rivals.

The targets are set for an H100. CuPy works on resident noise of the work unit's size, since its
time does not depend on the values, and its answer is checked on a planted tone.
"""

import re
import statistics
import subprocess
import time
from collections.abc import Iterator
from typing import Any

import cupy  # type: ignore[import-not-found]
from harness import GPU, GPUDYNO, Figure, find, give_up, gpudyno, public_file, ratio, seconds, show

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
            give_up(f"CuPy found the tone at {found}")
    return statistics.median(times[1:])


def search_seconds(lengths: list[int], spikes: int) -> float:
    unit = public_file("recordings/seti_reference_work_unit.sah")
    command = [
        str(GPUDYNO),
        "spectrum",
        str(unit),
        "--device",
        GPU,
        "--whiten",
        "--chirp-range",
        "20",
    ]
    command += ["--length", ",".join(map(str, lengths)), "--spikes", "-"]
    times = []
    for _ in range(ROUNDS):
        done = subprocess.run(command, capture_output=True, text=True, check=True)
        took = re.search(r"search took ([\d.]+) (m?)s", " ".join(done.stderr.split()))
        if took is None or done.stdout.count("\n") != 1 + spikes:
            give_up(f"expected {spikes} spikes and a time:\n{done.stdout}{done.stderr}")
        times.append(float(took[1]) * (1e-3 if took[2] else 1))
    return statistics.median(times)


def figures() -> Iterator[Figure]:
    result = gpudyno("run", "spectrum.sweep", "spectrum.pulses", "--device", GPU, "--device", "cpu")
    whole = search_seconds([2**power for power in range(5, 18)], 13)
    yield Figure("Search of the whole work unit, s", whole, "13 spikes", most=0.5)
    longest = search_seconds([LENGTH], 11)
    yield ratio(f"CuPy's time over that of length {LENGTH}", cupy_seconds(), longest, "ms", least=3)
    theirs, ours = (seconds(find(result, GPU, "spectrum.sweep", v)) for v in ("cufft", "fused"))
    yield ratio("`spectrum.sweep`: time of `cufft` over `fused`", theirs, ours, "ms", least=5)
    for device in (GPU, "cpu"):
        for rows in (64, 264, 1024):
            theirs, ours = (
                seconds(find(result, device, "spectrum.pulses", variant, segment=rows))
                for variant in ("plain", "tuned")
            )
            what = f"`spectrum.pulses` of {rows} rows on `{device}`: `plain` over `tuned`"
            yield ratio(what, theirs, ours, "ms", least=3)


if __name__ == "__main__":
    show(figures())
