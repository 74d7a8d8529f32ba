#!/usr/bin/env python3
"""Times `compare` and `report` on the results of 1,000 hosts, with every output."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from harness import GPUDYNO, ROOT, Figure, output_of, show


def figures() -> Iterator[Figure]:
    text = (ROOT / "examples/results/h100.json").read_text()
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, f"node{number}.json") for number in range(1000)]
        for file in files:
            file.write_text(text.replace('"node1"', f'"{file.stem}"'))
        outputs = [f"--{kind}={folder}/out.{kind}" for kind in ("json", "csv", "html")]
        for command in ("compare", "report"):
            start = time.monotonic()
            output_of(GPUDYNO, command, *files, *outputs)
            yield Figure(f"`{command}` of 1,000 results, s", time.monotonic() - start, most=10)


if __name__ == "__main__":
    show(figures())
