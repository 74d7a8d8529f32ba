#!/usr/bin/env python3
"""Holds the installed Python module against PyTorch and CuPy, and prints a Markdown table.

Length 1024, a Hann window, 2^27 samples on the first card. Exits 1 if a target is missed.
"""

import importlib
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

LENGTH = 1024
gpudyno, torch, cupy, signal = map(
    importlib.import_module, ["gpudyno", "torch", "cupy", "cupyx.scipy.signal"]
)


def race(*calls: Callable[[], Any]) -> list[float]:
    """Median seconds from the call to an idle card, in interleaved rounds."""
    seconds: list[list[float]] = [[] for _ in calls]
    for _ in range(23):
        for call, times in zip(calls, seconds, strict=True):
            torch.cuda.synchronize()
            start = time.perf_counter()
            call()
            torch.cuda.synchronize()
            times.append(time.perf_counter() - start)
    return [statistics.median(times[3:]) for times in seconds]


def compare(name: str, ours: Callable[[], Any], rival: Callable[[], Any], target: float) -> bool:
    found, expected = torch.from_dlpack(ours()), torch.from_dlpack(rival())
    error = float((found - expected).norm() / expected.norm())
    del found, expected
    fast, slow = race(ours, rival)
    print(
        f"| {name} | {slow * 1e3:.3f} ms | {fast * 1e3:.3f} ms | {slow / fast:.2f} "
        f"| ≥ {target} | {error:.1e} |"
    )
    return slow / fast >= target and error < 2e-6


def main() -> None:
    torch.manual_seed(1)
    tensor = torch.randn(2**27, dtype=torch.complex64, device="cuda")
    rows = tensor.view(-1, LENGTH)
    window = torch.hann_window(LENGTH, device="cuda")
    array = cupy.from_dlpack(tensor)
    print("| Rival | Its time | gpudyno | Ratio | Target | Difference |\n|---|---|---|---|---|---|")
    met = compare(
        "`torch.fft.fft(x * w).abs().square()`",
        lambda: gpudyno.spectra(tensor, LENGTH, window="hann"),
        lambda: torch.fft.fft(rows * window).abs().square(),
        5,
    )
    met &= compare(
        "CuPy's `spectrogram`, without detrending",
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
    sys.exit(0 if met else 1)


if __name__ == "__main__":
    main()
