#!/usr/bin/env python3
"""Times `gpudyno spectrum` on a 16 GiB cs8 recording in /dev/shm, from start to exit.

The baselines are a pinned upload, and a program that only starts CUDA. The spikes are checked
against planted tones, and the peak memory is compared with that for a sixteenth of the file.
"""

import csv
import os
import statistics
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from itertools import zip_longest
from pathlib import Path

import numpy as np
from harness import (
    BUILD,
    GPU,
    Figure,
    find,
    give_up,
    gpudyno,
    output_of,
    rate,
    ratio,
    show,
)
from timed_run import Run, median_run, run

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


def search(path: Path, device: str, detector: str, pieces: int) -> Run:
    hits = path.with_name("spikes.csv")
    # With a rate of one piece a second, --duration counts pieces.
    part = ["--rate", str(PIECE_BYTES // 2), "--duration", str(pieces)]
    options = ["--detector", detector, *part, "--threshold", "40"]
    done = run("spectrum", path, *options, "--spikes", hits, device=device)
    planted = (
        (piece * PIECE_ROWS + row, planted_bin(row))
        for piece in range(pieces)
        for row in range(0, PIECE_ROWS, TONE_EVERY)
    )
    with hits.open() as file:
        found = ((int(hit["row"]), int(hit["bin"])) for hit in csv.DictReader(file))
        if any(a != b for a, b in zip_longest(found, planted)):
            give_up("the spikes are not the planted ones")
    return done


def bare_start() -> float:
    start = time.perf_counter()
    output_of(BUILD / "scripts/figures/bare_start")
    return time.perf_counter() - start


def on_gpu(path: Path) -> Iterator[Figure]:
    size = PIECES * PIECE_BYTES
    uploads = gpudyno("run", "transfer.upload", "--device", GPU)
    pinned = rate(find(uploads, GPU, "transfer.upload", "pinned", bytes=1 << 30))
    for detector in ("local", "seti"):
        done = median_run(partial(search, path, GPU, detector, PIECES))
        what = f"`{detector}` on `{GPU}`, once started, over pinned upload"
        yield ratio(what, size / done.started_seconds, pinned, "GB/s", least=0.85)
        yield Figure("The whole command, GB/s", size / done.seconds / 1e9, least=15)
    starts = [(search(path, GPU, "local", 1).seconds, bare_start()) for _ in range(7)]
    ours, bare = map(statistics.median, zip(*starts, strict=True))
    yield ratio("The command on 64 MiB over a bare `cudaFree(0)` program", ours, bare, "s")


def figures() -> Iterator[Figure]:
    size = PIECES * PIECE_BYTES
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        path = Path(folder, "large.cs8")
        # A child's peak memory starts at its parent's, so this process stays small.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(write_recording, path).result()
        only_read(path)
        yield Figure(f"Only reading, on {THREADS} threads, GB/s", size / only_read(path) / 1e9)
        yield from on_gpu(path)
        for device in (GPU, "cpu"):
            small, whole = (search(path, device, "local", n) for n in (PIECES // 16, PIECES))
            if device == "cpu":
                yield Figure("The whole command on `cpu`, GB/s", size / whole.seconds / 1e9)
            what = f"Host memory on `{device}` over that for a sixteenth of the file"
            yield ratio(what, whole.peak_bytes, small.peak_bytes, "MiB")


if __name__ == "__main__":
    show(figures())
