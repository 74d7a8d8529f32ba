#!/usr/bin/env python3
"""Writes example.sigmf-meta and example.sigmf-data: 8 seconds of a made-up radio band.

In the noise are a steady carrier, a tone that drifts, and a beacon that beeps twice a second.
"""

import array
import cmath
import json
import math
import random
from pathlib import Path

RATE = 48_000
CENTER = 145_800_000
SECONDS = 8
NOISE = 16


def tone(amplitude: float, turns: float) -> complex:
    return cmath.rect(amplitude, 2 * math.pi * turns)


def signal(t: float) -> complex:
    carrier = tone(2, -15_000 * t)
    # As from a satellite passing overhead: the frequency falls by 8 kHz, fastest in the middle.
    passing = tone(5, 9_000 * t - 4_000 * math.hypot(t - SECONDS / 2, 1.5))
    beacon = tone(9, -6_000 * t) if t % 0.5 < 0.1 else 0
    return carrier + passing + beacon


def main() -> None:
    generator = random.Random(1)
    samples = array.array("b")
    for index in range(SECONDS * RATE):
        value = signal(index / RATE)
        for part in (value.real, value.imag):
            samples.append(max(-128, min(127, round(generator.gauss(part, NOISE)))))
    metadata = {
        "global": {"core:version": "1.2.0", "core:datatype": "ci8", "core:sample_rate": RATE},
        "captures": [{"core:sample_start": 0, "core:frequency": CENTER}],
        "annotations": [],
    }
    Path("example.sigmf-data").write_bytes(samples.tobytes())
    Path("example.sigmf-meta").write_text(json.dumps(metadata, indent=2) + "\n")
    print("Now try: gpudyno spectrum example.sigmf-meta --html example.html")


if __name__ == "__main__":
    main()
