#!/usr/bin/env python3
"""Holds `tune`'s search against recorded sweeps, and times its listing of a large space."""

import gzip
import re
import resource
import time
from collections.abc import Iterator

from harness import BUILD, GPUDYNO, Figure, output_of, public_file, show


def figures() -> Iterator[Figure]:
    # A child's peak memory starts at its parent's, so this comes before the large files.
    start = time.perf_counter()
    listed = output_of(GPUDYNO, "tune", public_file("tuning/hotspot_milo.json"), "--list")
    took = time.perf_counter() - start
    yield Figure("Listing `hotspot_milo.json`, s", took, f"{listed.split()[0]} valid", most=2)
    memory = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    yield Figure("Its memory, MiB", memory, most=200)
    for card in ("A100", "W6600"):
        record = gzip.decompress(public_file(f"tuning/convolution_{card}_T4.json.gz").read_bytes())
        said = output_of(BUILD / "scripts/figures/tune_replay", feed=record.decode())
        mean, worst = re.findall(r"\d\.\d+", said)
        what = f"Mean share of the best speed, convolution on {card}"
        yield Figure(what, float(mean), f"worst seed {worst}", least=0.95)


if __name__ == "__main__":
    show(figures())
