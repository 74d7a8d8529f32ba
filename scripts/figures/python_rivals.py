#!/usr/bin/env python3
"""Holds the installed Python module against PyTorch and CuPy.

Length 1024, a Hann window, 2^27 samples on the first GPU.
"""

import importlib
import statistics
import time
from collections.abc import Callable, Iterator
from typing import Any

from harness import Figure, give_up, ratio, show

LENGTH = 1024
gpudyno, torch, cupy, signal = map(
    importlib.import_module, ["gpudyno", "torch", "cupy", "cupyx.scipy.signal"]
)


def race(*calls: Callable[[], Any]) -> list[float]:
    """Median seconds from the call to an idle GPU, in interleaved rounds."""
    seconds: list[list[float]] = [[] for _ in calls]
    for _ in range(23):
        for call, times in zip(calls, seconds, strict=True):
            torch.cuda.synchronize()
            start = time.perf_counter()
            call()
            torch.cuda.synchronize()
            times.append(time.perf_counter() - start)
    return [statistics.median(times[3:]) for times in seconds]


def compare(name: str, ours: Callable[[], Any], rival: Callable[[], Any], target: float) -> Figure:
    found, expected = torch.from_dlpack(ours()), torch.from_dlpack(rival())
    error = float((found - expected).norm() / expected.norm())
    del found, expected
    if not error < 2e-6:
        give_up(f"{name} differs from gpudyno by {error:.1e}")
    fast, slow = race(ours, rival)
    return ratio(f"Time of {name} over ours", slow, fast, "ms", least=target)


def figures() -> Iterator[Figure]:
    torch.manual_seed(1)
    tensor = torch.randn(2**27, dtype=torch.complex64, device="cuda")
    rows = tensor.view(-1, LENGTH)
    window = torch.hann_window(LENGTH, device="cuda")
    array = cupy.from_dlpack(tensor)
    yield compare(
        "`torch.fft.fft(x * w).abs().square()`",
        lambda: gpudyno.spectra(tensor, LENGTH, window="hann"),
        lambda: torch.fft.fft(rows * window).abs().square(),
        5,
    )
    yield compare(
        "CuPy's `spectrogram` (no detrending)",
        lambda: gpudyno.spectra(array, LENGTH, window="hann", scale="density"),
        lambda: (
            signal.spectrogram(
                array,
                window="hann",
                nperseg=LENGTH,
                noverlap=0,
                detrend=False,
                return_onesided=False,
            )[2].T
        ),
        8,
    )


if __name__ == "__main__":
    show(figures())
