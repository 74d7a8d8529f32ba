#!/usr/bin/env python3
"""Times `health`, and holds the tensor cores' rates against PyTorch's. Needs PyTorch."""

import importlib
import time
from collections.abc import Callable, Iterator
from typing import Any

from harness import GPU, Figure, find, gpudyno, rate, ratio, show

torch: Any = importlib.import_module("torch")
SIZE = 8192


def sustained(multiply: Callable[[], object]) -> float:
    """Operations per second over half a second, after one and a half."""
    for seconds in (1.5, 0.5):
        start, rounds = time.perf_counter(), 0
        while time.perf_counter() - start < seconds:
            for _ in range(20):
                multiply()
            torch.cuda.synchronize()
            rounds += 20
    return 2 * SIZE**3 * rounds / (time.perf_counter() - start)


def figures() -> Iterator[Figure]:
    checks = []
    for _ in range(5):
        start = time.perf_counter()
        findings = gpudyno("health")["findings"]
        checks.append((time.perf_counter() - start, sum(f["severity"] != "info" for f in findings)))
    yield Figure("Slowest of five health checks, s", max(checks)[0], most=1)
    yield Figure("Their warnings and faults", sum(count for _, count in checks), most=0)

    ours = gpudyno("run", "tensor", "--device", GPU)
    a, b = (torch.randn(SIZE, SIZE, device="cuda", dtype=torch.bfloat16) for _ in range(2))
    a8, b8 = a.to(torch.float8_e4m3fn), b.to(torch.float8_e4m3fn)
    one = torch.ones((), device="cuda")
    theirs = {
        "bf16": sustained(lambda: a @ b.T),
        "fp8": sustained(lambda: torch._scaled_mm(a8, b8.T, one, one, out_dtype=torch.bfloat16)),
    }
    for kind in ("bf16", "fp8", "f16", "tf32", "int8"):
        gemm = find(ours, GPU, "tensor.gemm", "cublaslt", type=kind)
        if kind in theirs:
            what = f"`tensor.gemm` in {kind} over PyTorch, sustained"
            yield ratio(what, rate(gemm), theirs[kind], "TFLOP/s", least=0.97)
        else:
            yield ratio(f"Share of rated, {kind}", rate(gemm), gemm["limit"]["value"], "TFLOP/s")


if __name__ == "__main__":
    show(figures())
