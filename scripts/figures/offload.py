#!/usr/bin/env python3
"""Holds the forecasts of `gpudyno offload` against measured times.

The forecasts see only a default run, and none of the times that they are held against.
"""

import json
from collections.abc import Iterator

from harness import GPU, Figure, Result, find, gpudyno, ratio, seconds, show

MIB = 2**20
GEMM_SIZES = (100, 2000, 3000, 4096, 8192)


def end_to_end(device: str, *matrix_sizes: int) -> Result:
    sizes = [f"--size={size}" for size in matrix_sizes]
    return gpudyno("run", "gemm.roundtrip", "offload.add", "--quick", *sizes, "--device", device)


def figures() -> Iterator[Figure]:
    default = json.dumps(gpudyno("--device", "cpu", "--device", GPU))
    gpu, cpu = end_to_end(GPU, *GEMM_SIZES), end_to_end("cpu", *GEMM_SIZES[:-1])

    def judge(what: str, job: list[str], here: float, there: float) -> Iterator[Figure]:
        forecasts = gpudyno("offload", "--from", "-", *job, feed=default)["forecasts"]
        told = next(one for one in forecasts if one["device"] == GPU)
        if there > 1e-3:
            what = f"Forecast over measured, {what}"
            yield ratio(what, told["seconds"], there, "ms", least=0.8, most=1.2)
            what = "it"
        side, times = ("GPU", (here, there)) if told["worth_it"] else ("CPU", (there, here))
        yield ratio(f"Lead of the side picked for {what}, the {side}", *times, "ms", least=1)

    for kind in ("f32", "f64"):
        for size in GEMM_SIZES:
            # The CPU takes long at the largest size, and surely no less than at half of it.
            yield from judge(
                f"an {kind} GEMM of size {size}",
                [f"--product={size}", f"--type={kind}"],
                seconds(find(cpu, "cpu", "gemm.multiply", "vendor", type=kind, n=min(size, 4096))),
                seconds(find(gpu, GPU, "gemm.roundtrip", "vendor", type=kind, n=size)),
            )
    for memory in ("pinned", "pageable"):
        for size in (64 * MIB, 256 * MIB):
            yield from judge(
                f"a {memory} add of {size // MIB} MiB",
                [f"--add={size}", f"--host-memory={memory}"],
                seconds(find(cpu, "cpu", "offload.add", "direct", bytes=size)),
                seconds(find(gpu, GPU, "offload.add", memory, bytes=size)),
            )


if __name__ == "__main__":
    show(figures())
