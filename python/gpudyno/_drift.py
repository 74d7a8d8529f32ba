"""The drift search runs in the program, which reads files of any size in bounded memory."""

import json
import os
import struct
import subprocess
import tempfile
import warnings
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ._results import PROGRAM

FileName = str | os.PathLike[str]
REALS = ("frequency_hz", "time_s", "drift_hz_s", "snr", "duration_s", "width_hz")
SIGNAL = np.dtype(
    [(name, np.float64) for name in REALS] + [("scan", np.int64), ("channel", np.int64)]
)


def save_rows(path: Path, rows: NDArray[np.generic], axes: dict[str, float]) -> None:
    def word(text: str) -> bytes:
        return struct.pack("<i", len(text)) + text.encode()

    pairs = [word(key) + struct.pack("<d", value) for key, value in axes.items()]
    pairs += [
        word("nchans") + struct.pack("<i", rows.shape[1]),
        word("nbits") + struct.pack("<i", 32),
    ]
    with path.open("wb") as file:
        file.write(word("HEADER_START") + b"".join(pairs) + word("HEADER_END"))
        for row in rows:
            file.write(row.astype("<f4").tobytes())


def save_array(
    array: NDArray[np.generic],
    folder: Path,
    sample_rate: float | None,
    axes: tuple[float, float | None, float | None],
) -> Path:
    first_hz, bin_hz, row_s = axes
    if sample_rate is not None:
        np.save(folder / "samples.npy", array)
        return folder / "samples.npy"
    if array.ndim != 2 or array.dtype.kind not in "fiu" or bin_hz is None or row_s is None:
        raise ValueError(
            "an array is samples, with sample_rate, "
            "or real powers of shape (rows, bins), with bin_hz and row_s"
        )
    save_rows(
        folder / "rows.fil", array, {"fch1": first_hz / 1e6, "foff": bin_hz / 1e6, "tsamp": row_s}
    )
    return folder / "rows.fil"


def drift(
    source: FileName | Iterable[FileName] | NDArray[np.generic],
    *more: FileName,
    max_drift: float = 4,
    min_drift: float = 0,
    snr: float | None = None,
    length: int | None = None,
    cadence: str | None = None,
    device: str | None = None,
    coarse_width: int | None = None,
    channel: int | None = None,
    sample_rate: float | None = None,
    center: float | None = None,
    first_hz: float = 0,
    bin_hz: float | None = None,
    row_s: float | None = None,
    html: FileName | None = None,
    dat: FileName | None = None,
) -> NDArray[np.void]:
    """The signals that `gpudyno drift` lists, strongest first, as a NumPy array of records.

    With `cadence`, such as "ABACAD", they are the events. `source` is one file or several, or an
    array: samples at `sample_rate`, or rows of powers `row_s` seconds apart, whose bins step by
    `bin_hz` from `first_hz`.
    """
    options = {
        "max-drift": max_drift,
        "min-drift": min_drift,
        "snr": snr,
        "length": length,
        "cadence": cadence,
        "device": device,
        "coarse-width": coarse_width,
        "channel": channel,
        "rate": sample_rate,
        "center": center,
        "html": html and os.fspath(html),
        "dat": dat and os.fspath(dat),
    }
    with tempfile.TemporaryDirectory() as folder:
        listed = Path(folder, "found.jsonl")
        options["signals" if cadence is None else "events"] = str(listed)
        if isinstance(source, np.ndarray):
            source = save_array(source, Path(folder), sample_rate, (first_hz, bin_hz, row_s))
        files = [source] if isinstance(source, str | os.PathLike) else list(source)
        words = [f"--{name}={value}" for name, value in options.items() if value is not None]
        done = subprocess.run(
            [PROGRAM, "drift", *words, "--", *files, *more],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
        said = [line.removeprefix("gpudyno: ") for line in done.stderr.splitlines()]
        if done.returncode != 0:
            cause = said[-1] if said else f"exit status {done.returncode}"
            raise (ValueError if done.returncode == 2 else RuntimeError)(cause)
        rows = [tuple(json.loads(line).values()) for line in listed.read_text().splitlines()]
    for line in said:
        warnings.warn(line.removeprefix("warning: "), RuntimeWarning, stacklevel=2)
    return np.array(rows, SIGNAL)
