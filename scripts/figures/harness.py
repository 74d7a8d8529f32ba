"""What the scripts here share: running the build, and a table of figures beside their targets.

GPUDYNO_BUILD names the build (build/), and GPUDYNO_TEST_DATA the folder of public recordings and
tuning files. A script exits 1 if a target is missed, and 2 if it could not measure.
"""

import json
import math
import os
import subprocess
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / os.environ.get("GPUDYNO_BUILD", "build")
GPUDYNO = BUILD / "gpudyno"
GPU = "cuda:0"
Result = dict[str, Any]
UNITS = {"GB/s": 1e9, "TFLOP/s": 1e12, "s": 1, "ms": 1e-3, "µs": 1e-6, "W": 1, "MiB": 2**20}


def give_up(reason: str) -> NoReturn:
    print(reason, file=sys.stderr)
    sys.exit(2)


def public_file(name: str) -> Path:
    path = Path(os.environ.get("GPUDYNO_TEST_DATA", ""), name)
    if not path.exists():
        give_up(f"{name} is missing: set GPUDYNO_TEST_DATA to the folder that holds it")
    return path


def output_of(*command: str | Path, feed: str | None = None, **environment: str) -> str:
    done = subprocess.run(
        command, input=feed, capture_output=True, text=True, env=os.environ | environment
    )
    if done.returncode != 0:
        said = (done.stderr or done.stdout)[-2000:]
        give_up(f"{' '.join(map(str, command))} exited with {done.returncode}:\n{said}")
    return done.stdout


def gpudyno(*arguments: str | Path, feed: str | None = None, **environment: str) -> Result:
    return dict(json.loads(output_of(GPUDYNO, *arguments, "--json", "-", feed=feed, **environment)))


def find(result: Result, device: str, benchmark: str, variant: str, **params: Any) -> Result:
    for one in result["measurements"]:
        subject = (one["device"], one["benchmark"], one["variant"], one["status"])
        if (
            subject == (device, benchmark, variant, "ok")
            and params.items() <= one["params"].items()
        ):
            return dict(one)
    give_up(f"{device} has no time for {benchmark}, {variant}, {params}")


def seconds(measurement: Result) -> float:
    return float(measurement["seconds"]["median"])


def rate(measurement: Result) -> float:
    work = measurement["flops" if measurement["metric"] == "flops" else "bytes"]
    return float(work) / seconds(measurement)


def spell(value: float, digits: int = 3) -> str:
    if isinstance(value, int) or value == 0 or not math.isfinite(value):
        return f"{value:.0f}"
    return f"{value:.{max(0, digits - 1 - math.floor(math.log10(abs(value))))}f}"


@dataclass
class Figure:
    what: str
    value: float
    basis: str = ""
    least: float | None = None
    most: float | None = None

    def met(self) -> bool:
        reaches = self.least is None or self.value >= self.least
        return reaches and (self.most is None or self.value <= self.most)

    def row(self) -> str:
        bounds = (("≥", self.least), ("≤", self.most))
        target = " ".join(f"{sign} {bound}" for sign, bound in bounds if bound is not None)
        value = spell(self.value, 4 if 1 <= self.value < 1.1 else 3) + ("" if self.met() else "*")
        return f"| {self.what} | {value} | {target} | {self.basis} |"


def ratio(what: str, above: float, below: float, unit: str, **target: float | None) -> Figure:
    basis = f"{spell(above / UNITS[unit])} and {spell(below / UNITS[unit])} {unit}"
    return Figure(what, above / below, basis, **target)


def print_figures(figures: Iterable[Figure]) -> bool:
    """Returns whether a target is missed."""
    print("| Figure | Measured | Target | From |\n|---|---:|---:|---|")
    missed = False
    for figure in figures:
        print(figure.row(), flush=True)
        missed |= not figure.met()
    return missed


def show(figures: Iterable[Figure]) -> NoReturn:
    sys.exit(int(print_figures(figures)))
