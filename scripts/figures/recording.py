#!/usr/bin/env python3
"""Times `gpudyno spectrum` on a 16 GiB cs8 recording in /dev/shm, from start to exit.

Its rival only reads the file, on as many threads. The spikes are checked against planted tones,
and the peak memory is compared with that for a sixteenth of the file.
"""

import csv
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from itertools import product, zip_longest
from pathlib import Path

import numpy as np
from harness import CARD, GPUDYNO, Figure, give_up, ratio, show

LENGTH = 1024
PIECE_ROWS = 32768
PIECE_BYTES = 2 * LENGTH * PIECE_ROWS
PIECES = (16 << 30) // PIECE_BYTES
TONE_EVERY = 101
THREADS = min(16, len(os.sched_getaffinity(0)))


def planted_bin(row: int) -> int:
    return 1 + row % PIECE_ROWS % (LENGTH - 1)


def write_recording(path: Path) -> None:
    parts = np.random.default_rng(1).integers(-50, 51, (PIECE_ROWS, LENGTH, 2), np.int8)
    for row in range(0, PIECE_ROWS, TONE_EVERY):
        phase = 2 * np.pi * planted_bin(row) * np.arange(LENGTH) / LENGTH
        parts[row] += (30 * np.stack([np.cos(phase), np.sin(phase)], axis=1)).astype(np.int8)
    with path.open("wb") as file:
        for _ in range(PIECES):
            file.write(parts.data)


def only_read(path: Path) -> float:
    block = 2 << 20

    def read_share(thread: int) -> None:
        room = bytearray(block)
        for offset in range(thread * block, path.stat().st_size, THREADS * block):
            os.preadv(file.fileno(), [room], offset)

    start = time.perf_counter()
    with path.open("rb") as file, ThreadPoolExecutor(THREADS) as pool:
        list(pool.map(read_share, range(THREADS)))
    return time.perf_counter() - start


def search(command: list[str], hits: Path, pieces: int) -> tuple[float, int]:
    """Seconds, and peak bytes of memory."""
    # With a rate of one piece a second, --duration counts pieces.
    part = ["--rate", str(PIECE_BYTES // 2), "--duration", str(pieces)]
    start = time.perf_counter()
    with subprocess.Popen(
        [*command, *part, "--threshold", "40", "--spikes", hits], stdout=subprocess.DEVNULL
    ) as process:
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
    if status != 0:
        give_up("gpudyno failed")
    planted = (
        (piece * PIECE_ROWS + row, planted_bin(row))
        for piece in range(pieces)
        for row in range(0, PIECE_ROWS, TONE_EVERY)
    )
    with hits.open() as file:
        found = ((int(hit["row"]), int(hit["bin"])) for hit in csv.DictReader(file))
        if any(a != b for a, b in zip_longest(found, planted)):
            give_up("the spikes are not the planted ones")
    return seconds, usage.ru_maxrss * 1024


def figures() -> Iterator[Figure]:
    size = PIECES * PIECE_BYTES
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        path, hits = Path(folder, "large.cs8"), Path(folder, "spikes.csv")
        # A child's peak memory starts at its parent's, so this process stays small.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(write_recording, path).result()
        only_read(path)
        for device, detector in product((CARD, "cpu"), ("local", "seti")):
            least = 15 if device == CARD else None
            command = [
                str(GPUDYNO),
                "spectrum",
                str(path),
                "--device",
                device,
                "--detector",
                detector,
            ]
            _, small_peak = search(command, hits, PIECES // 16)
            rounds = [(*search(command, hits, PIECES), only_read(path)) for _ in range(3)]
            times, peaks, readings = zip(*rounds, strict=True)
            ours, bare = (size / statistics.median(one) / 1e9 for one in (times, readings))
            yield Figure(
                f"GB/s on `{device}`, `{detector}`", ours, f"only reading gives {bare:.1f}", least
            )
            what = "Its host memory over that for a sixteenth of the file"
            yield ratio(what, max(peaks), small_peak, "MiB")


if __name__ == "__main__":
    show(figures())
