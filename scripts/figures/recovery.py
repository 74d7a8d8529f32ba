#!/usr/bin/env python3
"""Plants setigen's signals in a Green Bank coarse channel, and searches it on the CPU with
`gpudyno drift` and with turbo_seti, each on one core and timed from start to exit.

turbo_seti's search fails under NumPy 2.4. TURBO_SETI_PYTHON names a Python that has an older one.
"""

import csv
import logging
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

import numpy as np
from harness import GPUDYNO, Figure, give_up, ratio, show

BIN_HZ, ROW_S, CHANNELS, COUNT = 2.7939677238464355, 18.253611008, 2**20, 200
Lines = list[tuple[float, float]]
TURBO_SETI = """
import sys
from turbo_seti.find_doppler.find_doppler import FindDoppler
name, folder = sys.argv[1:]
FindDoppler(name, max_drift=4, min_drift=0, snr=10, out_dir=folder, n_coarse_chan=1).search()
"""


def write_frame(path: Path, count: int, smeared: bool) -> Lines:
    """A smeared signal is stronger by the root of the bins that it crosses, and so keeps SNR 20."""
    setigen = import_module("setigen")
    frame = setigen.Frame(fchans=CHANNELS, tchans=16, df=BIN_HZ, dt=ROW_S, fch1=8420e6, seed=1)
    frame.add_noise(x_mean=10, noise_type="chi2")
    random = np.random.default_rng(1)
    lines = []
    for place in range(count):
        hertz = frame.get_frequency((place + random.uniform(0.3, 0.7)) * CHANNELS / count)
        drift = random.uniform(-4, 4)
        crossed = max(abs(drift) * ROW_S / BIN_HZ, 1) if smeared else 1
        level = frame.get_intensity(20) * crossed**0.5
        frame.add_signal(
            setigen.constant_path(hertz, drift),
            level,
            setigen.gaussian_f_profile(BIN_HZ),
            bounding_f_range=(hertz - 1300, hertz + 1300),
            doppler_smearing=smeared,
            smearing_subsamples=64,
        )
        lines.append((hertz, drift))
    frame.save_h5(str(path))
    return lines


def timed(*command: str | Path) -> float:
    start = time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode != 0:
        give_up(done.stderr[-2000:])
    return time.perf_counter() - start


def ours(path: Path) -> tuple[Lines, float]:
    listed = path.with_suffix(".csv")
    took = timed(GPUDYNO, "drift", path, "--device", "cpu", "--signals", listed)
    with listed.open() as file:
        rows = [{key: float(text) for key, text in row.items()} for row in csv.DictReader(file)]
    starts = [row["frequency_hz"] - row["drift_hz_s"] * row["time_s"] for row in rows]
    return list(zip(starts, [row["drift_hz_s"] for row in rows], strict=True)), took


def theirs(path: Path) -> tuple[Lines, float]:
    took = timed(
        os.environ.get("TURBO_SETI_PYTHON", sys.executable), "-c", TURBO_SETI, path, path.parent
    )
    rows = [line.split() for line in path.with_suffix(".dat").read_text().splitlines()[9:]]
    return [(1e6 * float(row[3]), float(row[1])) for row in rows], took


def recovered(found: Lines, planted: Lines) -> int:
    """Loosely, since turbo_seti's rates are off by a sixteenth and its starts by up to a row."""
    return sum(
        any(abs(f - hertz) < 100 and abs(d - drift) < 0.05 + abs(drift) / 10 for f, d in found)
        for hertz, drift in planted
    )


def figures(folder: Path) -> Iterator[Figure]:
    for name, count, smeared in (
        ("sharp", COUNT, False),
        ("smeared", COUNT, True),
        ("noise", 0, False),
    ):
        planted = write_frame(folder / f"{name}.h5", count, smeared)
        (found, took), (rivals, rival_took) = (
            ours(folder / f"{name}.h5"),
            theirs(folder / f"{name}.h5"),
        )
        right, rival_right = recovered(found, planted), recovered(rivals, planted)
        if count:
            basis = f"{right} of {count}; turbo_seti {rival_right}"
            yield Figure(f"Share recovered of {name} signals", right / count, basis, least=0.95)
        basis = f"turbo_seti {len(rivals) - rival_right}"
        yield Figure(
            f"Other lines in the file of {name}{' signals' * bool(count)}",
            len(found) - right,
            basis,
            most=0,
        )
        yield ratio("turbo_seti's time over ours", rival_took, took, "s", least=10)


if __name__ == "__main__":
    logging.disable()
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    with tempfile.TemporaryDirectory() as scratch:
        show(figures(Path(scratch)))
