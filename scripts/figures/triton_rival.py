#!/usr/bin/env python3
"""gpudyno.tune beside triton.autotune, on the configurations of examples/tune/triton_*.py.

Each runs in a process of its own with empty caches, and is timed from its call to its winner.
Both winners are then timed by Triton's do_bench, in turns.
With the argument `planted`, it shows what each makes of faulty configurations instead.
"""

import importlib
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from harness import Figure, ratio, show

EXAMPLES = Path(__file__).resolve().parents[2] / "examples/tune"
SIZES = {"matmul": {"m": 4096, "n": 4096, "k": 4096}, "softmax": {"rows": 8192, "columns": 4096}}
# With GROUP 7 the product skips half of its terms, and with GROUP 5 it writes far outside C.
FLAWS = {
    "wrong": ("range(0, K, BK)", "range(0, K // (1 + (GROUP == 7)), BK)", 7),
    "crashing": ("tl.store(c + ", "tl.store(c + (GROUP == 5) * 2**40 + ", 5),
}


def load(problem: str, flaws: list[str], folder: Path) -> Any:
    text = (EXAMPLES / f"triton_{problem}.py").read_text()
    for old, new, group in (FLAWS[one] for one in flaws):
        planted = f"triton.Config(dict(BM=128, BN=128, BK=64, GROUP={group}), num_stages=3)"
        text = text.replace(old, new).replace(
            "@triton.autotune(", f"CONFIGS.insert(20, {planted})\n@triton.autotune("
        )
    (folder / "subject.py").write_text(text)
    sys.path.insert(0, str(folder))
    return importlib.import_module("subject")


def launcher(subject: Any, configs: list[Any]) -> tuple[Callable[..., Any], Any]:
    """A call of the kernel under triton.autotune, and the autotuner."""
    triton, torch = subject.triton, subject.torch
    if hasattr(subject, "product"):
        subject.product.configs = configs
        return subject.matmul, subject.product
    tuned = triton.autotune(configs, key=["rows", "columns"])(subject.rows_softmax)

    def softmax(x: Any) -> Any:
        y = torch.empty_like(x)
        tuned[lambda p: (triton.cdiv(len(x), p["ROWS"]),)](
            y, x, *x.shape, triton.next_power_of_2(x.shape[1])
        )
        return y

    return softmax, tuned


def tune_with(tuner: str, problem: str, subject: Any) -> dict[str, Any]:
    reference = subject.torch.matmul if problem == "matmul" else subject.exact
    arrays = subject.make(**SIZES[problem])
    subject.torch.cuda.synchronize()
    start = time.perf_counter()
    if tuner == "gpudyno":
        best = subject.gpudyno.tune(
            getattr(subject, problem),
            subject.CONFIGS,
            reference=reference,
            inputs=subject.make,
            sizes=SIZES[problem],
        )
        config = best.config
        print(best, file=sys.stderr)
    else:
        call, autotuner = launcher(subject, subject.CONFIGS)
        try:
            call(*arrays)
            subject.torch.cuda.synchronize()
        except Exception as error:
            return {"raised": str(error).splitlines()[0], "seconds": time.perf_counter() - start}
        config = autotuner.best_config
    seconds = time.perf_counter() - start
    found = launcher(subject, [config])[0](*arrays).double()
    answer = reference(*arrays).double()
    return {
        "seconds": seconds,
        "configurations": len(subject.CONFIGS),
        "winner": next(at for at, one in enumerate(subject.CONFIGS) if one is config),
        "config": str(config),
        "error": float((found - answer).norm() / answer.norm()),
    }


def time_winners(problem: str, subject: Any, winners: list[int]) -> list[float]:
    arrays = subject.make(**SIZES[problem])
    times: list[list[float]] = [[] for _ in winners]
    for turn in range(10):
        for at in range(len(winners))[:: (-1) ** turn]:
            call = launcher(subject, [subject.CONFIGS[winners[at]]])[0]
            bench = subject.triton.testing.do_bench
            times[at].append(bench(lambda call=call: call(*arrays), 10, 40, return_mode="median"))
    return [statistics.median(one) for one in times]


def in_new_process(*words: str) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        caches = ("TRITON_CACHE_DIR", "XDG_CACHE_HOME", "XDG_DATA_HOME", "CUDA_CACHE_PATH")
        environment = os.environ | {name: f"{folder}/{name}" for name in caches}
        command = [sys.executable, __file__, "--part", folder, *words]
        return json.loads(subprocess.check_output(command, env=environment).splitlines()[-1])


def figures() -> Iterator[Figure]:
    for problem in SIZES:
        ours, theirs = (in_new_process(tuner, problem) for tuner in ("gpudyno", "triton"))
        own, other = in_new_process("time", problem, str(ours["winner"]), str(theirs["winner"]))
        what = f"Our time over `triton.autotune`'s, {ours['configurations']} configurations of"
        yield ratio(f"{what} {problem}", ours["seconds"], theirs["seconds"], "s", most=1)
        yield ratio("Our winner's time over its winner's", own / 1e3, other / 1e3, "µs", most=1.01)


def main() -> None:
    if sys.argv[1:2] == ["--part"]:
        folder, part, problem, *more = sys.argv[2:]
        subject = load(problem, [one for one in more if one in FLAWS], Path(folder))
        if part == "time":
            print(json.dumps(time_winners(problem, subject, [int(one) for one in more])))
        else:
            print(json.dumps(tune_with(part, problem, subject)))
        return
    if sys.argv[1:] != ["planted"]:
        show(figures())
    for tuner, flaws in (("gpudyno", list(FLAWS)), ("triton", ["wrong"]), ("triton", list(FLAWS))):
        print(tuner, flaws, in_new_process(tuner, "matmul", *flaws), flush=True)


if __name__ == "__main__":
    main()
