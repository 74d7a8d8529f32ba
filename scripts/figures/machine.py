#!/usr/bin/env python3
"""Holds five default runs against their targets and rivals."""

import resource
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from harness import BUILD, GPU, Figure, Result, find, gpudyno, output_of, rate, ratio, show

Pick = Callable[[Result, str], Result]


def case(benchmark: str, variant: str, **params: str) -> Pick:
    return lambda result, device: find(result, device, benchmark, variant, **params)


def best_power_kernel(result: Result, device: str) -> Result:
    found = (one for one in result["measurements"] if one["headline"] and one["device"] == device)
    return dict(next(one for one in found if one["benchmark"] == "powerspectrum.kernel"))


# Each with its least share of the rated limit.
HEADLINES = {
    "read": (case("memory.read", "vector"), 0.94),
    "write": (case("memory.write", "vector"), None),
    "copy": (case("memory.copy", "vector"), None),
    "triad": (case("memory.triad", "vector"), 0.9),
    "FMA f32": (case("arithmetic.fma", "chains", type="f32"), 0.97),
    "FMA f64": (case("arithmetic.fma", "chains", type="f64"), 0.97),
}
PINNED = {f"pinned {way}": case(f"transfer.{way}", "pinned") for way in ("upload", "download")}


def typical(runs: list[Result], pick: Pick, device: str = GPU) -> float:
    return statistics.median(rate(pick(run, device)) for run in runs)


def unit_of(name: str) -> str:
    return "TFLOP/s" if name.startswith("FMA") else "GB/s"


def card_figures(runs: list[Result]) -> Iterator[Figure]:
    for name, (pick, least) in HEADLINES.items():
        rated = pick(runs[0], GPU)["limit"]["value"]
        yield ratio(
            f"Share of rated, {name}", typical(runs, pick), rated, unit_of(name), least=least
        )
    copy, driver = (typical(runs, case("memory.copy", way)) for way in ("vector", "driver"))
    yield ratio("Copy over `cudaMemcpy`", copy, driver, "GB/s", least=1)
    power = typical(runs, best_power_kernel)
    yield ratio("Best power-spectrum kernel over copy", power, copy, "GB/s", least=0.98)
    bare_runs = [output_of(BUILD / "scripts/figures/bare_copy").split() for _ in range(3)]
    for column, (name, pick) in enumerate(PINNED.items()):
        bare = statistics.median(float(rates[column]) for rates in bare_runs)
        yield ratio(f"Over a bare loop, {name}", typical(runs, pick), bare, "GB/s", least=0.97)
    for name, (pick, _) in HEADLINES.items():
        rates = [rate(pick(run, GPU)) for run in runs]
        yield ratio(
            f"Best over worst run, {name}", max(rates), min(rates), unit_of(name), most=1.01
        )


def opencl_figures(runs: list[Result], device: str) -> Iterator[Figure]:
    opencl = [gpudyno("--device", device) for _ in range(2)]
    picks = {name: pick for name, (pick, _) in HEADLINES.items()}
    for name, pick in (picks | {"power spectrum": best_power_kernel} | PINNED).items():
        rates = typical(opencl, pick, device), typical(runs, pick)
        yield ratio(f"OpenCL over CUDA, {name}", *rates, unit_of(name), least=0.95)


def cpu_figures(runs: list[Result]) -> Iterator[Figure]:
    spec = runs[0]["devices"][0]["spec"]
    cores = ["SkylakeX", "Haswell"] if spec["architecture"] == "AVX-512" else ["Haswell", "Zen"]
    command = (sys.executable, Path(__file__).with_name("openblas_gemm.py"))
    threads = str(spec["threads"])
    tried = [
        output_of(*command, feed=None, OPENBLAS_NUM_THREADS=threads, OPENBLAS_CORETYPE=core).split()
        for core in cores
    ]
    for column, name in enumerate(["FMA f32", "FMA f64"]):
        best, kernel = max((float(rates[column]), rates[2]) for rates in tried)
        ours = typical(runs, HEADLINES[name][0], "cpu")
        yield ratio(f"The CPU's {name} over OpenBLAS ({kernel})", ours, best, "TFLOP/s", least=1)


def figures() -> Iterator[Figure]:
    devices = {one["id"]: one for one in gpudyno("devices")["devices"]}
    one_card = ["--device", "cpu", "--device", GPU] if "cuda:1" in devices else []
    runs, times = [], []
    for _ in range(5):
        start = time.perf_counter()
        runs.append(gpudyno(*one_card))
        times.append(time.perf_counter() - start)
    yield Figure("Slowest default run, s", max(times), most=12)
    memory = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 2**20
    yield Figure("Its host memory, GiB", memory, most=4)
    yield Figure(
        "Warnings and faults",
        sum(f["severity"] != "info" for run in runs for f in run["findings"]),
        most=0,
    )
    yield from cpu_figures(runs)
    if GPU not in devices:
        return
    yield from card_figures(runs)
    for name, device in devices.items():
        if name.startswith("opencl") and device.get("uuid") == devices[GPU]["uuid"]:
            yield from opencl_figures(runs, name)


if __name__ == "__main__":
    show(figures())
