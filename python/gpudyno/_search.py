import warnings
from collections.abc import Iterable
from typing import Any, TypedDict, Unpack

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._samples import Window, count, prepare

# The layout of spectrum::Hit.
HIT = np.dtype(
    [
        ("row", np.uint64),
        ("bin", np.uint32),
        ("power", np.float32),
        ("chirp", np.float64),
        ("period_rows", np.float64),
        ("score", np.float32),
        ("merged", np.uint32),
    ]
)


class Search(TypedDict, total=False):
    """The keywords that `spikes` and `pulses` share."""

    window: Window
    overlap: int
    integrate: int
    exclude: Iterable[tuple[int, int]]
    whiten: bool
    sample_rate: float
    chirp: float
    chirp_range: float
    chirp_step: float | None
    merge: bool
    device: str | None


def search(
    samples: object,
    length: int,
    sweep: _native.SweepOptions,
    asked: Search,
    threshold: float | None = None,
    per_row: int = 1,
) -> NDArray[np.void]:
    for keyword in asked.keys() - Search.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {keyword!r}")
    if (asked.get("chirp") or asked.get("chirp_range")) and "sample_rate" not in asked:
        raise ValueError("a chirp is in Hz/s, so it needs sample_rate")
    source, transform = prepare(
        samples,
        asked.get("device"),
        length,
        asked.get("window", "none"),
        asked.get("overlap", 0),
        asked.get("integrate", 1),
    )
    lane = transform.options()
    lane.sample_rate = float(asked.get("sample_rate", 1))
    lane.threshold = threshold
    lane.spikes_per_row = count("per_row", per_row)
    lane.exclude = [
        _native.BinRange(count("a bin", first), count("a bin", last))
        for first, last in asked.get("exclude", ())
    ]
    sweep.lanes = [lane]
    sweep.whiten = bool(asked.get("whiten"))
    sweep.chirp = float(asked.get("chirp", 0))
    sweep.chirp_range = float(asked.get("chirp_range", 0))
    sweep.chirp_step = asked.get("chirp_step")
    sweep.merge = bool(asked.get("merge"))
    hits, spoiled = _native.search(sweep, source.lend(), source.stream)
    if spoiled:
        message = f"{spoiled} rows hold a NaN or an infinity, and were not searched"
        warnings.warn(message, RuntimeWarning, stacklevel=3)
    return np.frombuffer(hits, HIT)


def spikes(
    samples: Any,
    length: int = 1024,
    *,
    threshold: float | None = None,
    per_row: int = 1,
    **options: Unpack[Search],
) -> NDArray[np.void]:
    """The bins that pass `threshold` times their row's mean, as a NumPy array of records."""
    return search(samples, length, _native.SweepOptions(), options, threshold, per_row)


def pulses(
    samples: Any,
    length: int = 1024,
    *,
    threshold: float = 20,
    segment: int | None = None,
    **options: Unpack[Search],
) -> NDArray[np.void]:
    """Periodic pulses in each bin's power over time, as a NumPy array of records.

    `segment` rows are folded together. One fold of noise passes with probability e^-threshold.
    """
    sweep = _native.SweepOptions()
    sweep.pulses = True
    sweep.pulse_threshold = float(threshold)
    sweep.segment = None if segment is None else count("segment", segment)
    return search(samples, length, sweep, options)
