"""Benchmarks run in the program, whose workers keep a fault away from the caller's process."""

import json
import os
import subprocess
from collections.abc import Iterable
from pathlib import Path
from typing import Any

PROGRAM = Path(__file__).with_name("bin") / "gpudyno"


def result_of(command: str, options: list[str], arguments: Iterable[str]) -> dict[str, Any]:
    done = subprocess.run(
        [PROGRAM, command, "--json=-", *options, "--", *arguments],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if not done.stdout:
        cause = done.stderr.strip().removeprefix("gpudyno: ") or f"exit status {done.returncode}"
        raise (ValueError if done.returncode == 2 else RuntimeError)(cause)
    result: dict[str, Any] = json.loads(done.stdout)
    return result


def run(
    *names: str, device: str | Iterable[str] | None = None, quick: bool = False, full: bool = False
) -> dict[str, Any]:
    """What `gpudyno run` would save. A bad verdict raises nothing: see the result's "verdict"."""
    if not isinstance(device, Iterable | None):
        raise TypeError(f"device is a name such as 'cpu' or 'cuda:0', not {device!r}")
    options = [f"--device={one}" for one in ([device] if isinstance(device, str) else device or ())]
    return result_of("run", options + ["--quick"] * quick + ["--full"] * full, names)


def load(path: str | os.PathLike[str], *more: str | os.PathLike[str]) -> dict[str, Any]:
    """Saved results, checked, merged and judged afresh as by `gpudyno report`."""
    return result_of("report", [], map(os.path.abspath, (path, *more)))
