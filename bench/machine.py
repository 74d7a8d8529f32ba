#!/usr/bin/env python3
"""Holds the default run against its targets and rivals, and prints a Markdown table.

Usage, once scripts/test has built the rivals: bench/machine.py [BUILD_FOLDER [RESULTS_FOLDER]]
Exits 1 if a target is missed.
"""

import json
import os
import resource
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Result = dict[str, Any]
CARD = "cuda:0"
HEADLINES = {
    "read": ("memory.read", "vector", None),
    "write": ("memory.write", "vector", None),
    "copy": ("memory.copy", "vector", None),
    "triad": ("memory.triad", "vector", None),
    "FMA f32": ("arithmetic.fma", "chains", "f32"),
    "FMA f64": ("arithmetic.fma", "chains", "f64"),
}


@dataclass
class Target:
    what: str
    value: float
    least: float = 0
    most: float = float("inf")

    def met(self) -> bool:
        return self.least <= self.value <= self.most

    def row(self) -> str:
        goal = f"≥ {self.least}" if self.least else f"≤ {self.most}"
        return f"| {self.what} | {self.value:.3f} | {goal} | {'met' if self.met() else 'MISSED'} |"


def output_of(*command: str | Path, env: dict[str, str] | None = None) -> str:
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | (env or {}))
    if done.returncode != 0:
        sys.exit(f"{command[0]} exited with {done.returncode}:\n{done.stderr}")
    return done.stdout


def find(result: Result, device: str, name: str, variant: str | None, kind: str | None) -> Result:
    """With no variant named, the headline."""
    found: Result = next(
        one
        for one in result["measurements"]
        if (one["device"], one["benchmark"]) == (device, name)
        and (one["variant"] == variant if variant else one["headline"])
        and one["params"].get("type") == kind
    )
    return found


def rate(results: list[Result], device: str, *case: Any) -> float:
    found = [find(result, device, *case) for result in results]
    work = "flops" if found[0]["metric"] == "flops" else "bytes"
    return float(statistics.median(one[work] / one["seconds"]["median"] for one in found))


def share(results: list[Result], *case: Any) -> float:
    return float(statistics.median(find(one, CARD, *case)["limit"]["share"] for one in results))


def card_targets(runs: list[Result], build: Path) -> list[Target]:
    copy = rate(runs, CARD, *HEADLINES["copy"])
    driver_copy = rate(runs, CARD, "memory.copy", "driver", None)
    power = share(runs, "powerspectrum.kernel", None, None)
    targets = [
        Target("Read over rated", share(runs, *HEADLINES["read"]), least=0.94),
        Target("Triad over rated", share(runs, *HEADLINES["triad"]), least=0.90),
        Target("Copy over `cudaMemcpy`", copy / driver_copy, least=1),
        Target("FMA f32 over rated", share(runs, *HEADLINES["FMA f32"]), least=0.97),
        Target("FMA f64 over rated", share(runs, *HEADLINES["FMA f64"]), least=0.97),
        Target("Best power-spectrum kernel over copy", power, least=0.98),
    ]
    bare_runs = [output_of(build / "bench/bare_copy").split() for _ in range(3)]
    for column, way in enumerate(["upload", "download"]):
        bare = statistics.median(float(rates[column]) for rates in bare_runs)
        ours = rate(runs, CARD, f"transfer.{way}", "pinned", None)
        targets.append(Target(f"Pinned {way} over a bare loop", ours / bare, least=0.97))
    each = [[rate([run], CARD, *case) for run in runs] for case in HEADLINES.values()]
    widest = max(max(rates) / min(rates) for rates in each)
    return [*targets, Target("Best over worst of five runs, widest headline", widest, most=1.01)]


def opencl_targets(runs: list[Result], opencl: list[Result]) -> list[Target]:
    cases = HEADLINES | {
        "power spectrum": ("powerspectrum.kernel", None, None),
        "pinned upload": ("transfer.upload", "pinned", None),
        "pinned download": ("transfer.download", "pinned", None),
    }
    device = opencl[0]["devices"][0]["id"]
    return [
        Target(f"OpenCL over CUDA, {name}", rate(opencl, device, *c) / rate(runs, CARD, *c), 0.95)
        for name, c in cases.items()
    ]


def cpu_targets(runs: list[Result]) -> list[Target]:
    spec = runs[0]["devices"][0]["spec"]
    wide = spec["architecture"] == "AVX-512"
    script = Path(__file__).with_name("openblas_gemm.py")
    threads = {"OPENBLAS_NUM_THREADS": str(spec["threads"])}
    tried = [
        output_of(sys.executable, script, env=threads | {"OPENBLAS_CORETYPE": core}).split()
        for core in (["SkylakeX", "Haswell"] if wide else ["Haswell", "Zen"])
    ]
    targets = []
    for column, kind in enumerate(["f32", "f64"]):
        best, kernel = max((float(rates[column]), rates[2]) for rates in tried)
        ours = rate(runs, "cpu", *HEADLINES[f"FMA {kind}"])
        targets.append(Target(f"CPU FMA {kind} over OpenBLAS GEMM ({kernel})", ours / best, 1))
    return targets


def main() -> None:
    build = Path(sys.argv[1] if len(sys.argv) > 1 else "build")

    def gpudyno(*arguments: str) -> Result:
        result: Result = json.loads(output_of(build / "gpudyno", *arguments, "--json", "-"))
        return result

    devices = {one["id"]: one for one in gpudyno("devices")["devices"]}
    one_card = ["--device", "cpu", "--device", CARD] if "cuda:1" in devices else []
    runs, times = [], []
    for _ in range(5):
        start = time.perf_counter()
        runs.append(gpudyno(*one_card))
        times.append(time.perf_counter() - start)
    memory = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 2**20
    targets = [
        Target("Default run, slowest of five, seconds", max(times), most=20),
        Target("Host memory, GiB", memory, most=4),
        *cpu_targets(runs),
    ]
    kept = {"default": runs[-1]}
    if CARD in devices:
        targets += card_targets(runs, build)
        for name, device in devices.items():
            if name.startswith("opencl") and device.get("uuid") == devices[CARD]["uuid"]:
                opencl = [gpudyno("--device", name) for _ in range(3)]
                targets += opencl_targets(runs, opencl)
                kept["opencl"] = opencl[-1]

    if len(sys.argv) > 2:
        for name, result in kept.items():
            Path(sys.argv[2], f"{name}.json").write_text(json.dumps(result, indent=2))
    print("| Figure | Measured | Target | |\n|---|---|---|---|")
    print("\n".join(target.row() for target in targets))
    sys.exit(0 if all(target.met() for target in targets) else 1)


if __name__ == "__main__":
    main()
