#!/usr/bin/env python3
"""Holds the fused spectra against cuFFT's at each length. The targets are set for an H100."""

import sys
from collections.abc import Iterator
from typing import Any

from harness import GPU, Figure, gpudyno, print_figures, ratio, seconds

LENGTHS = [2**power for power in range(3, 21)]
LONG_TARGETS = {2**15: 0.8, 2**16: 0.75, 2**17: 0.7, 2**18: 0.62, 2**20: 0.52}
ULP = 2.0**-23
HEADER = """\
| Length | Spectra, ms | × cufft | × callback | × chunked \
| Spikes, ms | × cufft | × callback | × chunked | Error | cuFFT's |
|---:|---:|---:|---:|---:|---:|---:|---:|---:|---:|---:|"""

Measurements = dict[tuple[str, str, int], dict[str, Any]]


def target(benchmark: str, length: int) -> float:
    """The least ratio of cufft's time to ours."""
    if benchmark == "spectrum.spikes" and length < 32:
        return 0
    spectra, spikes = (
        (2.5, 3.5) if length <= 8192 else (1.8, 2.2) if length <= 2**17 else (1.4, 1.6)
    )
    return spectra if benchmark == "spectrum.spectra" else spikes


def starred(text: str, met: bool) -> str:
    return text if met else text + "*"


def speed_cells(found: Measurements, benchmark: str, length: int) -> list[str]:
    fused, cufft, callback, chunked = (
        found[benchmark, variant, length]["seconds"]
        for variant in ("fused", "cufft", "cufft-callback", "cufft-chunked")
    )
    ours = fused["median"]
    return [
        f"{ours * 1e3:.3f}",
        starred(
            f"{cufft['median'] / ours:.2f}", cufft["median"] / ours >= target(benchmark, length)
        ),
        starred(f"{callback['median'] / ours:.2f}", fused["low"] <= callback["high"]),
        f"{chunked['median'] / ours:.2f}",
    ]


def error_cells(found: Measurements, length: int) -> list[str]:
    ours, theirs = (
        found["spectrum.spectra", variant, length]["error"]["rms_ulp"] * ULP
        for variant in ("fused", "cufft")
    )
    return [starred(f"{ours:.1e}", ours <= min(1e-6, 2 * theirs)), f"{theirs:.1e}"]


def long_lengths(found: Measurements) -> Iterator[Figure]:
    def time_at(length: int) -> float:
        return seconds(found["spectrum.spectra", "fused", length])

    cufft = seconds(found["spectrum.spectra", "cufft", 1024])
    yield ratio("Time of `cufft` over ours at length 1024", cufft, time_at(1024), "ms", least=2.5)
    for length, least in LONG_TARGETS.items():
        what = f"Time of spectra at length 1024 over that at {length}"
        yield ratio(what, time_at(1024), time_at(length), "ms", least=least)


def main() -> int:
    found: Measurements = {
        (one["benchmark"], one["variant"], one["params"].get("length")): one
        for one in gpudyno("run", "spectrum.spectra", "spectrum.spikes", "--device", GPU)[
            "measurements"
        ]
        if one["status"] == "ok"
    }
    missed = False
    print(HEADER)
    for length in LENGTHS:
        try:
            cells = speed_cells(found, "spectrum.spectra", length)
            cells += speed_cells(found, "spectrum.spikes", length) + error_cells(found, length)
        except KeyError as lacking:
            cells = [starred(f"no result for {lacking}", met=False)]
        missed |= any(cell.endswith("*") for cell in cells)
        print("|", " | ".join([str(length), *cells]), "|")
    print()
    return int(print_figures(long_lengths(found)) or missed)


if __name__ == "__main__":
    sys.exit(main())
