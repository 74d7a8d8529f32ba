#!/usr/bin/env python3
"""Takes each file of examples/tune/whole_files to a winner with --init and no edit.

whole_files.py GPUDYNO [NAME...]
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

FOLDER = Path(__file__).resolve().parents[2] / "examples/tune/whole_files"
KERNELS = {"layernorm": ["--kernel=layernorm_by_warp"], "softmax": [], "sgemm": [], "hgemm": []}


def main() -> None:
    program = os.path.abspath(sys.argv[1])
    for name in sys.argv[2:] or KERNELS:
        with tempfile.TemporaryDirectory() as folder:
            shutil.copy(FOLDER / f"{name}.cu", folder)
            environment = os.environ | {"XDG_CACHE_HOME": folder, "XDG_DATA_HOME": folder}
            start = time.perf_counter()
            for words in (["--init", f"{name}.cu", *KERNELS[name]], [f"{name}.toml", "--json=r"]):
                subprocess.run([program, "tune", *words], cwd=folder, env=environment, check=True)
            tuning = json.loads(Path(folder, "r").read_text())["tunings"][0]
            print(
                f"{name}: {tuning['check']}, gain {tuning['gain']:.2f}, "
                f"{time.perf_counter() - start:.1f} s",
                flush=True,
            )


if __name__ == "__main__":
    main()
