#!/usr/bin/env python3
"""Times `gpudyno spectrum` on a large cs8 recording in the page cache, from start to exit.

Its rival only reads the file, on as many threads. The spikes are checked against planted tones,
and the peak memory is compared with that for a sixteenth of the file.
"""

import argparse
import csv
import os
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from itertools import zip_longest
from pathlib import Path

import numpy as np

LENGTH = 1024
PIECE_ROWS = 32768
PIECE_BYTES = 2 * LENGTH * PIECE_ROWS
TONE_EVERY = 101
THREADS = min(16, len(os.sched_getaffinity(0)))


def planted_bin(row: int) -> int:
    return 1 + row % PIECE_ROWS % (LENGTH - 1)


def write_recording(path: Path, pieces: int) -> None:
    parts = np.random.default_rng(1).integers(-50, 51, (PIECE_ROWS, LENGTH, 2), np.int8)
    for row in range(0, PIECE_ROWS, TONE_EVERY):
        phase = 2 * np.pi * planted_bin(row) * np.arange(LENGTH) / LENGTH
        parts[row] += (30 * np.stack([np.cos(phase), np.sin(phase)], axis=1)).astype(np.int8)
    with path.open("wb") as file:
        for _ in range(pieces):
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


def search(command: list[str], hits: Path, pieces: int) -> tuple[float, int, str]:
    """Seconds, peak bytes of memory, and the command's own account of its time."""
    # With a rate of one piece a second, --duration counts pieces.
    part = ["--rate", str(PIECE_BYTES // 2), "--duration", str(pieces)]
    start = time.perf_counter()
    with subprocess.Popen(
        [*command, *part, "--threshold", "40", "--spikes", hits], stdout=subprocess.PIPE, text=True
    ) as process:
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        summary, _ = process.communicate()
    if status != 0:
        sys.exit("gpudyno failed")
    planted = (
        (piece * PIECE_ROWS + row, planted_bin(row))
        for piece in range(pieces)
        for row in range(0, PIECE_ROWS, TONE_EVERY)
    )
    with hits.open() as file:
        found = ((int(hit["row"]), int(hit["bin"])) for hit in csv.DictReader(file))
        if any(a != b for a, b in zip_longest(found, planted)):
            sys.exit("the spikes are not the planted ones")
    return seconds, usage.ru_maxrss * 1024, " ".join(summary.split("\n\n")[-1].split())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gpudyno")
    parser.add_argument("--devices", default="cuda:0,cpu")
    parser.add_argument("--gib", type=int, default=16)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--file", type=Path, help="keep the recording here, for further runs")
    arguments = parser.parse_args()
    pieces = (arguments.gib << 30) // PIECE_BYTES
    size = pieces * PIECE_BYTES

    with tempfile.TemporaryDirectory() as folder:
        path = arguments.file or Path(folder, "large.cs8")
        hits = Path(folder, "spikes.csv")
        if not path.exists():
            # A child's peak memory starts at its parent's, so this process stays small.
            with ProcessPoolExecutor(1) as pool:
                pool.submit(write_recording, path, pieces).result()
        only_read(path)
        for device in arguments.devices.split(","):
            command = [arguments.gpudyno, "spectrum", str(path), "--device", device]
            _, small_peak, _ = search(command, hits, pieces // 16)
            rounds = [
                (*search(command, hits, pieces), only_read(path)) for _ in range(arguments.rounds)
            ]
            times, peaks, accounts, readings = zip(*rounds, strict=True)
            seconds, reading = statistics.median(times), statistics.median(readings)
            print(
                f"{device}: {size / seconds / 1e9:.1f} GB/s from start to exit"
                f" ({min(times):.2f} to {max(times):.2f} s), {reading / seconds:.2f} of only"
                f" reading ({size / reading / 1e9:.1f} GB/s); {max(peaks) >> 20} MiB at most,"
                f" {small_peak >> 20} MiB for a sixteenth of the file\n  {accounts[-1]}",
                flush=True,
            )


if __name__ == "__main__":
    main()
