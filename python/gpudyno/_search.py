import warnings
from collections.abc import Iterable, Iterator
from typing import Any, Literal, TypedDict, Unpack

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._samples import Transform, Window, count, named, prepare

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

    detector: Literal["local", "seti"]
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


def bin_range(pair: tuple[int, int]) -> _native.BinRange:
    if np.shape(pair) != (2,):
        raise TypeError(f"exclude lists pairs of bins, as in [(1, 3)], not {pair!r}")
    return _native.BinRange(count("a bin", pair[0]), count("a bin", pair[1]))


def blind_spots(
    transform: Transform, sweep: _native.SweepOptions, status: _native.LaneStatus
) -> Iterator[str]:
    """Why hits may be missing that the caller would expect."""
    if status.spoiled_rows:
        yield f"{status.spoiled_rows} rows hold a NaN or an infinity, and were not searched"
        if sweep.pulses:
            yield f"nor were their segments, of {status.segment} rows; lower segment, or whiten"
    if status.dropped_spikes and not sweep.pulses:
        yield f"spikes_per_row dropped {status.dropped_spikes} weaker spikes"
    if sweep.chirp_range and (status.pulse_rates or status.rates) == 1:
        step = f"{status.chirp_step:.4g} Hz/s"
        yield f"only one rate is tried, as the step, {step}, is wider than chirp_range"
    # No bin exceeds its row's mean by more than the number of bins.
    most = transform.length // 2 if transform.format.startswith("r") else transform.length
    if sweep.detector.name == "seti" and not sweep.pulses and status.threshold >= most:
        threshold = f"{status.threshold:.4g}"
        yield f"at length {transform.length} no spike can pass the threshold, {threshold}"


def search(
    samples: object,
    length: int,
    sweep: _native.SweepOptions,
    asked: Search,
    threshold: float | None = None,
    spikes_per_row: int | None = None,
) -> NDArray[np.void]:
    for keyword in asked.keys() - Search.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {keyword!r}")
    if (asked.get("chirp") or asked.get("chirp_range")) and not asked.get("sample_rate"):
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
    lane.sample_rate = float(asked.get("sample_rate") or 1)
    lane.threshold = None if threshold is None else float(threshold)
    if spikes_per_row is not None:
        lane.spikes_per_row = count("spikes_per_row", spikes_per_row)
        sweep.most_spikes = lane.spikes_per_row or None
    lane.exclude = [bin_range(pair) for pair in asked.get("exclude", ())]
    sweep.lanes = [lane]
    sweep.detector = named(_native.Detector, asked.get("detector", "local"))
    sweep.whiten = bool(asked.get("whiten"))
    sweep.chirp = float(asked.get("chirp", 0))
    sweep.chirp_range = float(asked.get("chirp_range", 0))
    step = asked.get("chirp_step")
    sweep.chirp_step = None if step is None else float(step)
    sweep.merge = bool(asked.get("merge"))
    hits, status = _native.search(sweep, source.lend(), source.stream)
    if sweep.pulses and not status.segment:
        raise ValueError(
            f"a segment needs {sweep.segment or 'at least 32'} rows, and at length {length} "
            f"there are {status.rows}; lower length{' or segment' if status.rows >= 32 else ''}"
        )
    for message in blind_spots(transform, sweep, status):
        warnings.warn(message, RuntimeWarning, stacklevel=3)
    return np.frombuffer(hits, HIT)


def spikes(
    samples: Any,
    length: int = 1024,
    *,
    threshold: float | None = None,
    spikes_per_row: int | None = None,
    **options: Unpack[Search],
) -> NDArray[np.void]:
    """The bins that pass `threshold` times the local noise, as a NumPy array of records.

    With detector="seti" they are each row's strongest, over its mean: one, unless `spikes_per_row`.

    `exclude` lists ranges of bins as (first, last), both included. Chirps are in Hz/s, and need
    `sample_rate`. The other keywords are window, overlap, integrate, whiten, chirp, chirp_range,
    chirp_step, merge and device.
    """
    return search(samples, length, _native.SweepOptions(), options, threshold, spikes_per_row)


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
    It also takes the keywords of `spikes`, but for spikes_per_row.
    """
    sweep = _native.SweepOptions()
    sweep.pulses = True
    sweep.pulse_threshold = float(threshold)
    sweep.segment = None if segment is None else count("segment", segment)
    return search(samples, length, sweep, options)
