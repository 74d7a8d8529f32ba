#!/usr/bin/env python3
"""Holds the power of `gpudyno burn` against a cuBLAS bf16 loop on random data, run just before it.

Needs PyTorch and nvidia-smi.
"""

import statistics
import subprocess
import sys
import time

from harness import GPU, GPUDYNO, give_up, ratio, show

SECONDS = 12

# PyTorch runs in a process of its own, so that it has left the GPU before the burn looks.
CUBLAS_LOOP = """
import sys, time, torch
a, b = (torch.randn(8192, 8192, device="cuda", dtype=torch.bfloat16) for _ in range(2))
c = a @ b
torch.cuda.synchronize()
start = time.monotonic()
while time.monotonic() - start < float(sys.argv[1]):
    for _ in range(64):
        torch.matmul(a, b, out=c)
    torch.cuda.synchronize()
"""
POWER = ["nvidia-smi", "--id=0", "--query-gpu=power.draw", "--format=csv,noheader,nounits"]


def watts_of(command: list[str]) -> float:
    """The median over the load's second half, by one meter for both programs."""
    readings = []
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as load:
        while load.poll() is None:
            watts = float(subprocess.run(POWER, capture_output=True, check=True).stdout)
            readings.append((time.monotonic(), watts))
            time.sleep(0.1)
    if load.returncode != 0:
        give_up(f"{command[0]} exited with {load.returncode}")
    highest = max(watts for _, watts in readings)
    end = max(moment for moment, watts in readings if watts > highest / 2)
    return statistics.median(
        watts for moment, watts in readings if end - SECONDS / 2 <= moment <= end
    )


if __name__ == "__main__":
    loop = watts_of([sys.executable, "-c", CUBLAS_LOOP, str(SECONDS)])
    burn = watts_of([str(GPUDYNO), "burn", "--device", GPU, "--for", str(SECONDS)])
    show([ratio("The burn's power over the loop's", burn, loop, "W", least=0.95)])
