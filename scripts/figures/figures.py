#!/usr/bin/env python3
"""Measures the figures of docs/figures.md again, and writes them into that page.

Each block of the page names the program that prints it. A block whose program cannot measure stays
as it is. Exits 1 if a target is missed, and 2 if a block could not be measured.
"""

import argparse
import re
import subprocess
import sys
import time

from harness import BUILD, GPU, ROOT, gpudyno

PAGE = ROOT / "docs/figures.md"
BLOCK = re.compile(r"^<!-- (?P<program>\S*scripts/figures/\S+) -->\n.*?^<!-- end -->$", re.M | re.S)

HEADLINE_BLOCK = re.compile(r"(?<=<!-- headlines -->\n).*?(?=\n<!-- end -->)", re.S)
# What the first table calls a figure, and how its row starts further down.
HEADLINES = {
    "[The default run](#the-machine), s": "Slowest default run",
    "[A health check](#health-and-tensor-cores), s": "Slowest of five health checks",
    "[Memory reads](#the-machine) over the rated bandwidth": "Share of rated, read",
    "[Staged upload](#feeding-the-gpu) of pageable memory over pinned": "Staged upload",
    "[Kernel Tuner's](#tuning) time over ours": "Kernel Tuner's time over ours, 120",
    "Our time over [`triton.autotune`'s](#real-kernels)": "Our time over `triton.autotune`'s",
    "[A cuFFT pipeline's](#spectra) time over ours": "Time of `cufft` over ours",
    "[8 GiB of GUPPI RAW](#telescope-data) to a list of signals, s": "Seconds for that RAW",
    "Share of [smeared signals](#telescope-data) recovered": "Share recovered of smeared",
}


def with_headlines(page: str) -> str:
    below = HEADLINE_BLOCK.sub("", page, count=1).splitlines()
    lines = ["| Headline | Measured | From |", "|---|---:|---|"]
    for name, start in HEADLINES.items():
        for row in [line for line in below if line.startswith(f"| {start}")][:1]:
            _, value, _, basis = (cell.strip() for cell in row.strip("|").split("|"))
            lines.append(f"| {name} | {value} | {basis} |")
    return HEADLINE_BLOCK.sub(lambda _: "\n".join(lines) + "\n", page, count=1)


def describe_machine() -> str:
    devices = {one["id"]: one for one in gpudyno("devices")["devices"]}
    cpu = f"{devices['cpu']['spec']['threads']} threads of {devices['cpu']['name']}"
    if GPU not in devices:
        return cpu
    return f"{devices[GPU]['name']} (driver {devices[GPU]['spec']['driver']}) and {cpu}"


def measure(program: str) -> tuple[int, str]:
    """The status, and the table. An exception exits 1 too, and is no miss."""
    command = [sys.executable, program]
    if program.startswith("build/"):
        command = [str(BUILD / program.removeprefix("build/"))]
    start = time.monotonic()
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    print(f"{program}, {time.monotonic() - start:.0f} s\n{done.stdout}{done.stderr}", flush=True)
    missed = done.returncode == 1 and "* |" in done.stdout and "Traceback" not in done.stderr
    return (done.returncode if done.returncode == 0 or missed else 2), done.stdout


def main() -> int:
    blocks = {match["program"]: match[0] for match in BLOCK.finditer(PAGE.read_text())}
    names = {re.sub(r".*/|\.py", "", program): program for program in blocks}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", nargs="*", help=f"only these, of: {', '.join(names)}")
    chosen = parser.parse_args().name or names
    if unknown := set(chosen) - set(names):
        parser.error(f"there is no block {unknown.pop()}; choose from {', '.join(names)}")
    machine = describe_machine()
    worst = 0
    for program in (names[name] for name in chosen):
        status, table = measure(program)
        worst = max(worst, status)
        if status != 2:
            block = f"<!-- {program} -->\n`{program}`, on {machine}:\n\n{table}\n<!-- end -->"
            PAGE.write_text(with_headlines(PAGE.read_text().replace(blocks[program], block)))
    return worst


if __name__ == "__main__":
    sys.exit(main())
