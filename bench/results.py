#!/usr/bin/env python3
"""Times `compare` and `report` on the results of 1,000 hosts, with every output.

Usage: bench/results.py [GPUDYNO]. Exits 1 if either takes over 10 s.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

HOSTS = 1000
MOST_SECONDS = 10
EXAMPLE = Path(__file__).resolve().parents[1] / "examples/results/h100.json"


def main(gpudyno: str = "build/gpudyno") -> int:
    text = EXAMPLE.read_text()
    slowest = 0.0
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, f"node{number}.json") for number in range(HOSTS)]
        for file in files:
            file.write_text(text.replace('"node1"', f'"{file.stem}"'))
        outputs = [f"--{kind}={folder}/out.{kind}" for kind in ("json", "csv", "html")]
        for command in ("compare", "report"):
            start = time.monotonic()
            subprocess.run([gpudyno, command, *files, *outputs], check=True, capture_output=True)
            seconds = time.monotonic() - start
            slowest = max(slowest, seconds)
            print(f"{command} took {seconds:.1f} s for {HOSTS} results; target {MOST_SECONDS} s.")
    return 0 if slowest <= MOST_SECONDS else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
