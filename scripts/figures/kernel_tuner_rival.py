#!/usr/bin/env python3
"""Tunes two examples with gpudyno and with Kernel Tuner.

Needs kernel_tuner, cuda-bindings and CuPy.
Both start with empty caches and check every configuration. gpudyno is timed as a whole process,
and Kernel Tuner only inside tune_kernel(), with its imports, data and answer ready.
"""

import importlib
import os
import random
import re
import statistics
import tempfile
import time
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness import ROOT, Figure, give_up, gpudyno, ratio, show

np: Any = importlib.import_module("numpy")
cupy: Any = importlib.import_module("cupy")
kernel_tuner: Any = importlib.import_module("kernel_tuner")
Macros = dict[str, int]


@dataclass
class Problem:
    name: str
    kernel: str
    size: tuple[int, ...]
    arguments: list[Any]  # the output is first
    answer: Any
    block: list[str]
    grid_divisors: list[list[str]]
    symbols: dict[str, Any]


def power(size: dict[str, Any]) -> Problem:
    n = 2 ** int(size["n"].removeprefix("2**"))
    signal = np.random.default_rng(1).standard_normal((n, 2), dtype=np.float32)
    answer = np.square(signal, dtype=np.float64).sum(axis=1).astype(np.float32)
    arguments = [np.zeros(n, np.float32), signal, np.int32(n)]
    return Problem("power", "power", (n,), arguments, answer, ["BLOCK"], [["BLOCK", "ITEMS"]], {})


def convolution(size: dict[str, Any]) -> Problem:
    width, height = size["width"], size["height"]
    generator = np.random.default_rng(1)
    image = generator.uniform(-1, 1, (height + 6, width + 6)).astype(np.float32)
    weights = generator.uniform(-1, 1, (7, 7)).astype(np.float32)
    wide = cupy.asarray(image, dtype=np.float64)
    terms = (
        float(weights[i, j]) * wide[i : i + height, j : j + width] for i, j in np.ndindex(7, 7)
    )
    answer = cupy.asnumpy(sum(terms)).astype(np.float32)
    return Problem(
        "convolution",
        "convolve",
        (width, height),
        [np.zeros_like(answer), image, np.int32(width), np.int32(height)],
        answer,
        ["BLOCK_X", "BLOCK_Y"],
        [["BLOCK_X"], ["BLOCK_Y", "ROWS"]],
        {"weights": weights},
    )


def tune_with_gpudyno(file: Path, scratch: Path) -> tuple[float, Macros, int]:
    cold = {
        name: tempfile.mkdtemp(dir=scratch)
        for name in ("XDG_CACHE_HOME", "XDG_DATA_HOME", "CUDA_CACHE_PATH")
    }
    start = time.perf_counter()
    result = gpudyno("tune", file, feed=None, **cold)
    seconds = time.perf_counter() - start
    right = sum(one["status"] == "ok" for one in result["measurements"])
    return seconds, result["tunings"][0]["winner"]["params"], right


def tune_with_rival(problem: Problem, source: str, space: Any) -> tuple[float, Macros, int]:
    start = time.perf_counter()
    results, _ = kernel_tuner.tune_kernel(
        problem.kernel,
        source,
        problem.size,
        problem.arguments,
        space,
        answer=[problem.answer] + [None] * (len(problem.arguments) - 1),
        atol=1e-4,
        block_size_names=list(problem.block),
        cmem_args=problem.symbols or None,
        lang="nvcuda",
        quiet=True,
        **dict(zip(("grid_div_x", "grid_div_y"), problem.grid_divisors, strict=False)),
    )
    seconds = time.perf_counter() - start
    right = [one for one in results if isinstance(one.get("time"), float)]
    best = min(right, key=lambda one: one["time"])
    return seconds, {name: best[name] for name in space}, len(right)


def time_alike(problem: Problem, source: str, winners: list[Macros], cold: bool) -> list[float]:
    """Median seconds a launch, from shuffled rounds of 10 launches, or of one if `cold`."""
    arguments = tuple(cupy.asarray(one) if one.ndim else one for one in problem.arguments)
    launches = []
    for macros in winners:
        options = tuple(f"-D{name}={value}" for name, value in macros.items())
        module = cupy.RawModule(code=source, options=options)
        for name, value in problem.symbols.items():
            cupy.ndarray(value.shape, value.dtype, module.get_global(name)).set(value)
        grid = tuple(
            -(-extent // int(np.prod([macros[name] for name in names])))
            for extent, names in zip(problem.size, problem.grid_divisors, strict=True)
        )
        block = tuple(macros[name] for name in problem.block)
        launches.append((module.get_function(problem.kernel), grid, block))
    times: list[list[float]] = [[] for _ in winners]
    start, stop = cupy.cuda.Event(), cupy.cuda.Event()
    shuffler = random.Random(1)
    ballast = cupy.random.default_rng(1).random(2**27, cupy.float32)
    repeats = 1 if cold else 10
    for _ in range(60):
        for index in shuffler.sample(range(len(winners)), len(winners)):
            kernel, grid, block = launches[index]
            kernel(grid, block, arguments)
            if cold:
                ballast.sum()
            start.record()
            for _ in range(repeats):
                kernel(grid, block, arguments)
            stop.record()
            stop.synchronize()
            times[index].append(cupy.cuda.get_elapsed_time(start, stop) / 1e3 / repeats)
    return [statistics.median(one) for one in times]


def compare(make: Any, scratch: Path) -> Iterator[Figure]:
    examples = ROOT / "examples/tune"
    text = (examples / f"{make.__name__}.toml").read_text()
    declared = tomllib.loads(text)
    problem = make(declared["size"])
    source = (examples / declared["source"]).read_text()
    (scratch / declared["source"]).write_text(source)
    # Kernel Tuner takes one kernel at a time.
    file = scratch / "problem.toml"
    file.write_text(re.sub(r"(?m)^kernel .*", f'kernel = "{problem.kernel}"', text))

    runs = [tune_with_gpudyno(file, scratch) for _ in range(3)]
    seconds, winner, right = sorted(runs, key=lambda run: run[0])[1]
    its_seconds, its_winner, its_right = tune_with_rival(problem, source, declared["tune"])
    if right != its_right:
        give_up(f"{problem.name}: {right} and {its_right} configurations were found right")
    what = f"Kernel Tuner's time over ours, {right} configurations of {problem.name}"
    yield ratio(what, its_seconds, seconds, "s", least=12)
    ours, theirs = time_alike(problem, source, [winner, its_winner], cold=False)
    figure = ratio("Our winner's time over its winner's", ours, theirs, "µs", most=1.01)
    for macros in (winner, its_winner):
        figure.basis += "; " + " ".join(f"{name}={macros[name]}" for name in declared["tune"])
    yield figure
    ours, theirs = time_alike(problem, source, [winner, its_winner], cold=True)
    yield ratio("The same with a cold cache", ours, theirs, "µs", most=1.01)


def figures() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["CUDA_CACHE_PATH"] = os.environ["CUPY_CACHE_DIR"] = scratch
        for make in (power, convolution):
            yield from compare(make, Path(scratch))


if __name__ == "__main__":
    show(figures())
