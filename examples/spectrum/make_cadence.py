#!/usr/bin/env python3
"""Writes six small filterbanks here, scan_0.fil to scan_5.fil: a cadence ABACAD.

Two interferers are in all of them, and one drifting signal only in the target's scans.
"""

import struct
from pathlib import Path

import numpy as np

BIN_HZ, ROW_S, ROWS, CHANNELS = 2.7939677238464355, 18.253611008, 16, 16384


def word(text: str) -> bytes:
    return struct.pack("<i", len(text)) + text.encode()


def write_scan(number: int, source: str, lines: list[tuple[float, float, float]]) -> None:
    """Each line is its first channel, its drift in Hz/s and its power over the noise's."""
    start = 320.0 * number
    rows = np.random.default_rng(number).gamma(102, 1 / 102, (ROWS, CHANNELS))
    moments = np.arange(0, ROWS, 1 / 64)
    for channel, drift, power in lines:
        places = np.rint(channel - drift * (start + moments * ROW_S) / BIN_HZ).astype(int)
        np.add.at(rows, (moments.astype(int), places), power / 64)
    reals = {"fch1": 8420, "foff": -BIN_HZ / 1e6, "tsamp": ROW_S, "tstart": 60000 + start / 86400}
    header = word("HEADER_START") + word("source_name") + word(source)
    header += word("nchans") + struct.pack("<i", CHANNELS) + word("nbits") + struct.pack("<i", 32)
    header += b"".join(word(key) + struct.pack("<d", value) for key, value in reals.items())
    Path(f"scan_{number}.fil").write_bytes(
        header + word("HEADER_END") + rows.astype("<f4").tobytes()
    )


for number, source in enumerate(["TARGET", "OFF_B", "TARGET", "OFF_C", "TARGET", "OFF_D"]):
    interferers = [(3000.0, 0.0, 20.0), (12000.0, 1.7, 4.0)]
    write_scan(number, source, interferers + [(7000, -0.38, 1.2)] * (source == "TARGET"))
