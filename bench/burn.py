#!/usr/bin/env python3
"""Holds the power of `gpudyno burn` against a cuBLAS bf16 loop on random data, run just before it.

Usage: bench/burn.py [GPUDYNO [SECONDS [RESULT_FILE]]]. Needs PyTorch and nvidia-smi.
Exits 1 if the burn draws less than 95% of the loop's power.
"""

import statistics
import subprocess
import sys
import time

# PyTorch runs in a process of its own, so that it has left the card before the burn looks.
CUBLAS_LOOP = """
import sys, time, torch
a, b = (torch.randn(8192, 8192, device="cuda", dtype=torch.bfloat16) for _ in range(2))
c = a @ b
torch.cuda.synchronize()
start, rounds = time.monotonic(), 0
while time.monotonic() - start < float(sys.argv[1]):
    for _ in range(64):
        torch.matmul(a, b, out=c)
    torch.cuda.synchronize()
    rounds += 64
rate = rounds * 2 * 8192**3 / (time.monotonic() - start)
print(f"The cuBLAS loop gave {rate / 1e12:.0f} TFLOP/s.")
"""
POWER = ["nvidia-smi", "--id=0", "--query-gpu=power.draw", "--format=csv,noheader,nounits"]


def watts_of(command: list[str], seconds: float) -> float:
    """The median over the load's second half, by one meter for both programs."""
    readings = []
    with subprocess.Popen(command) as load:
        while load.poll() is None:
            watts = float(subprocess.run(POWER, capture_output=True, check=True).stdout)
            readings.append((time.monotonic(), watts))
            time.sleep(0.1)
    if load.returncode != 0:
        sys.exit(f"{command[0]} exited with {load.returncode}")
    highest = max(watts for _, watts in readings)
    end = max(moment for moment, watts in readings if watts > highest / 2)
    return statistics.median(
        watts for moment, watts in readings if end - seconds / 2 <= moment <= end
    )


def main(gpudyno: str = "build/gpudyno", seconds: str = "30", result: str = "/dev/null") -> int:
    loop = watts_of([sys.executable, "-c", CUBLAS_LOOP, seconds], float(seconds))
    burn = watts_of(
        [gpudyno, "burn", "--device", "cuda:0", "--for", seconds, "--json", result], float(seconds)
    )
    print(f"The loop drew {loop:.0f} W and the burn {burn:.0f} W: {burn / loop:.3f}, target 0.95.")
    return 0 if burn >= 0.95 * loop else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
