#!/usr/bin/env python3
"""Takes each file of examples/tune/whole_files to a winner with --init and no edit."""

import contextlib
import shutil
import tempfile
import time
from collections.abc import Iterator

from harness import GPUDYNO, ROOT, Figure, gpudyno, output_of, show

KERNELS = {"layernorm": ["--kernel=layernorm_by_warp"], "softmax": [], "sgemm": [], "hgemm": []}


def figures() -> Iterator[Figure]:
    for name, choice in KERNELS.items():
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            shutil.copy(ROOT / f"examples/tune/whole_files/{name}.cu", folder)
            start = time.perf_counter()
            output_of(GPUDYNO, "tune", "--init", f"{name}.cu", *choice)
            result = gpudyno("tune", f"{name}.toml", XDG_CACHE_HOME=folder, XDG_DATA_HOME=folder)
            tuning = result["tunings"][0]
            basis = f"{tuning['check']}, in {time.perf_counter() - start:.0f} s"
            yield Figure(f"The winner's gain for `{name}.cu`", tuning["gain"], basis)


if __name__ == "__main__":
    show(figures())
