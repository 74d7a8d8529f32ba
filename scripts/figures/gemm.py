#!/usr/bin/env python3
"""Holds the tuned matrix product against cuBLAS, and its launches against 200 ms."""

from collections.abc import Iterator
from itertools import chain

from harness import BUILD, GPU, Figure, find, gpudyno, output_of, rate, ratio, show


def ladder() -> Iterator[Figure]:
    result = gpudyno("run", "gemm.multiply", "--size=4096", "--device", GPU)
    for kind, least in [("f32", 0.9), ("f64", 0.8)]:
        vendor = rate(find(result, GPU, "gemm.multiply", "vendor", type=kind))
        for variant, target in [("naive", None), ("tiled", None), ("tuned", least)]:
            ours = rate(find(result, GPU, "gemm.multiply", variant, type=kind))
            yield ratio(f"`{variant}` over cuBLAS, {kind}", ours, vendor, "TFLOP/s", least=target)


def launches() -> Iterator[Figure]:
    for size in ("8192", "2x2x4000000"):
        lines = output_of(BUILD / "scripts/figures/longest_launch", GPU, size).splitlines()
        _, kind, variant, _, longest = max(map(str.split, lines), key=lambda w: float(w[-1]))
        what = f"Longest launch at size {size}, ms"
        yield Figure(what, float(longest) * 1e3, f"`{variant}`, {kind}", most=200)


if __name__ == "__main__":
    show(chain(ladder(), launches()))
