#!/usr/bin/env python3
"""Writes voltages.0000.raw here: 92 seconds of GUPPI RAW, with two narrow coarse channels.

In the noise is one weak signal that drifts by 3 Hz/s.
"""

from pathlib import Path

import numpy as np

WIDTH_HZ = 4096 * 2.7939677238464355
CHANNELS, POLARISATIONS, BLOCKS, TIMES = 2, 2, 16, 65536

seconds = np.arange(BLOCKS * TIMES) / WIDTH_HZ
turns = 2000 * seconds + 3.0 / 2 * seconds**2
# The axes are the file's: channel, time, polarisation, and the real and imaginary parts.
samples = np.random.default_rng(1).normal(0, 16, (CHANNELS, len(seconds), POLARISATIONS, 2))
samples[1, :, :, 0] += 0.4 * np.cos(2 * np.pi * turns)[:, None]
samples[1, :, :, 1] += 0.4 * np.sin(2 * np.pi * turns)[:, None]

with Path("voltages.0000.raw").open("wb") as file:
    for number, block in enumerate(np.split(samples.round().astype(np.int8), BLOCKS, axis=1)):
        header = {
            "SRC_NAME": "'TARGET'",
            "OBSFREQ": 8420,
            "OBSBW": CHANNELS * WIDTH_HZ / 1e6,
            "OBSNCHAN": CHANNELS,
            "TBIN": 1 / WIDTH_HZ,
            "NPOL": 4,  # The format's way to say two complex polarisations.
            "NBITS": 8,
            "BLOCSIZE": block.size,
            "PKTIDX": number,
            "STT_IMJD": 60000,
            "STT_SMJD": 0,
        }
        lines = [*(f"{key:8}= {value}" for key, value in header.items()), "END"]
        file.write("".join(line.ljust(80) for line in lines).encode() + block.tobytes())
