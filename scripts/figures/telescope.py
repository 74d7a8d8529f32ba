#!/usr/bin/env python3
"""Times `gpudyno spectrum` and `gpudyno drift` on Green Bank's kinds of files in /dev/shm.

Each time is the median of five runs, from start to exit. Every run must show the planted signals.
The long files take up to 36 GB there.
"""

import csv
import os
import struct
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import numpy as np
from harness import GPU, Figure, find, give_up, gpudyno, ratio, seconds, show
from recording import only_read
from timed_run import Run, median_run, run

LENGTH, BLOCK_TIMES, CHANNEL_HZ, ROW_S = 2**20, 2**19, 2929687.5, 18.253611008
BIN_HZ = CHANNEL_HZ / LENGTH
TONE_BIN = 2468
PRODUCTS = ["--length", "1048576,8,1024", "--integrate", "32,128,3072"]
LEAVE_8_GB = """
import cupy, sys
held = cupy.cuda.runtime.malloc(cupy.cuda.runtime.memGetInfo()[0] - 8 * 10**9)
print(flush=True)
sys.stdin.read()
"""
Pieces = list[tuple[int, bytes | memoryview]]


def write_pieces(path: Path, pieces: Pieces) -> None:
    with path.open("wb") as file, ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda piece: os.pwrite(file.fileno(), piece[1], piece[0]), pieces))


def write_raw(path: Path, channels: int, blocks: int) -> None:
    """Noise, and in each channel one steady tone that is far under a bit."""
    phase = 2 * np.pi * TONE_BIN * np.arange(BLOCK_TIMES) / LENGTH
    dither = np.random.default_rng(1).random((BLOCK_TIMES, 2, 2))
    tone = np.floor(0.05 * np.stack([np.cos(phase), np.sin(phase)], 1)[:, None] + dither)
    offsets = (tone - 16).astype("i1").ravel()
    cards = {"OBSFREQ": 1500, "OBSBW": -channels * CHANNEL_HZ / 1e6, "OBSNCHAN": channels}
    cards |= {"NPOL": 4, "DIRECTIO": 1, "BLOCSIZE": channels * len(offsets), "STT_IMJD": 60000}

    def write_block(block: int) -> None:
        lines = [f"{key:8}= {value}" for key, value in (cards | {"PKTIDX": block}).items()]
        start = block * (1024 + channels * len(offsets))
        os.pwrite(file.fileno(), "".join(one.ljust(80) for one in [*lines, "END"]).encode(), start)
        random = np.random.PCG64(block)
        for channel in range(channels):
            samples = (random.random_raw(len(offsets) // 8).view("i1") & 31) + offsets
            os.pwrite(file.fileno(), samples, start + 1024 + channel * len(offsets))

    with path.open("wb") as file, ThreadPoolExecutor(16) as pool:
        list(pool.map(write_block, range(blocks)))


def planted_drift(coarse: int) -> float:
    return 3.9 * float(np.cos(coarse))


def write_filterbank(path: Path, coarse_channels: int, rows: int) -> None:
    """Each coarse channel has its DC spike, and one smeared signal of SNR 30."""
    random = np.random.default_rng(2)
    noise = random.gamma(102, 1 / 102, 16 * LENGTH).astype("f4")
    whole = {"nchans": coarse_channels * LENGTH, "nbits": 32, "nifs": 1}
    real = {"fch1": 8420, "foff": -BIN_HZ / 1e6, "tsamp": ROW_S, "tstart": 60000}

    def word(text: str) -> bytes:
        return struct.pack("<i", len(text)) + text.encode()

    pairs = [word(key) + struct.pack("<i", value) for key, value in whole.items()]
    pairs += [word(key) + struct.pack("<d", value) for key, value in real.items()]
    header = word("HEADER_START") + b"".join(pairs) + word("HEADER_END")
    pieces: Pieces = [(0, header)]
    patches: Pieces = []
    for row in range(rows):
        for coarse in range(coarse_channels):
            start = len(header) + 4 * LENGTH * (row * coarse_channels + coarse)
            powers = noise[random.integers(15 * LENGTH) :][:LENGTH]
            pieces.append((start, powers.data))
            slope = -planted_drift(coarse) * ROW_S / BIN_HZ
            low, high = sorted(100_000 + round(slope * moment) for moment in (row, row + 1))
            signal = powers[low : max(high, low + 1)]
            signal = signal + np.float32(30 / (102 * rows * len(signal)) ** 0.5)
            patches += [
                (start + 4 * low, signal.tobytes()),
                (start + 2 * LENGTH, struct.pack("<f", 99)),
            ]
    write_pieces(path, pieces)
    with path.open("r+b") as file:
        for place, patch in patches:
            os.pwrite(file.fileno(), patch, place)


def make_products(raw: Path) -> Run:
    for output in raw.parent.glob("product.*"):
        output.unlink()
    done = run("spectrum", raw, *PRODUCTS, "--spectra", raw.with_name("product.{length}.fil"))
    with raw.with_name(f"product.{LENGTH}.fil").open("rb") as file:
        file.seek(4 - 2 * LENGTH, os.SEEK_END)  # Just past the last channel's DC.
        if np.frombuffer(file.read(), "f4").argmax() != TONE_BIN - 1:
            give_up("the products do not show the planted tone")
    return done


def search(path: Path, drifts: list[float]) -> Run:
    done = run("drift", path, "--signals", path.with_suffix(".csv"))
    with path.with_suffix(".csv").open() as file:
        signals = sorted(csv.DictReader(file), key=lambda one: int(one["channel"]))
    found = [float(one["drift_hz_s"]) for one in signals]
    if len(found) != len(drifts) or not np.allclose(found, drifts, atol=0.05):
        give_up(f"{len(found)} signals in {path.name} are not the {len(drifts)} planted ones")
    return done


def make(write: Callable[[Path, int, int], None], path: Path, width: int, length: int) -> Path:
    """In place of all others. A child's peak memory starts at this process's, kept small."""
    for other in path.parent.iterdir():
        other.unlink()
    with ProcessPoolExecutor(1) as pool:
        pool.submit(write, path, width, length).result()
    return path


def memory(what: str, done: Run) -> Figure:
    return Figure(
        f"Host GiB for {what}", done.peak_bytes / 2**30, f"in {done.seconds:.1f} s", most=4
    )


def figures(folder: Path) -> Iterator[Figure]:
    raw = make(write_raw, folder / "a.0000.raw", 64, 64)
    products = median_run(lambda: make_products(raw))
    yield Figure("Seconds for 8 GiB of RAW to three products", products.seconds, most=1.1)
    bare = f"only reading gives {2**33 / only_read(raw) / 1e9:.1f}"
    yield Figure("Its GB/s once started", 2**33 / products.started_seconds / 1e9, bare, least=29)
    done = search(raw, [0] * 64)
    yield Figure("Seconds for that RAW to a list of signals", done.seconds)

    usual = make(write_filterbank, folder / "a.fil", 64, 16)
    done = median_run(lambda: search(usual, [planted_drift(i) for i in range(64)]))
    yield Figure("Seconds for 16 × 2^26 powers, ±4 Hz/s", done.seconds, most=1.1)
    result = gpudyno("run", "spectrum.drift", "--device", GPU)
    ours, plain = (seconds(find(result, GPU, "spectrum.drift", one)) for one in ("tuned", "plain"))
    yield Figure("Its search, resident, in seconds", ours, "`spectrum.drift`", most=0.12)
    yield ratio("A plain tree's time over that", plain, ours, "ms")

    long = make(write_filterbank, folder / "long.fil", 16, 160)
    yield memory("160 × 2^24 powers", search(long, [planted_drift(i) for i in range(16)]))
    long = make(write_raw, folder / "long.0000.raw", 1, 16760)
    holding = subprocess.Popen([sys.executable, "-c", LEAVE_8_GB], stdin=-1, stdout=-1)
    with holding:
        if not holding.stdout or not holding.stdout.readline():
            give_up("CuPy is needed, to take all but 8 GB of the GPU's memory")
        yield memory("50 minutes of one RAW channel, with 8 GB on the GPU", search(long, [0]))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(dir="/dev/shm") as scratch:
        show(figures(Path(scratch)))
