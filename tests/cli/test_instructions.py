"""The machine code for compute capability 9.0 holds what each probe says it measures."""

import os
import re
import subprocess
import sys
from collections import Counter
from functools import cache
from pathlib import Path

import pytest
from program import BUILD

INSTRUCTION = re.compile(r"/\*([0-9a-f]{4,})\*/\s+(?:@!?U?P\w+\s+)?([A-Z][\w.]*)([^;]*);")


@cache
def loops_of(image):
    """For each kernel, the instructions of each of its loops."""
    path = BUILD / f"src/machine/benchmarks/{image}.fatbin"
    tools = next(Path(sys.prefix).glob("lib/*/site-packages/nvidia/*/bin"), None)
    if tools is None or not path.exists() or path.stat().st_size == 0:
        pytest.skip("this needs a build with CUDA, and the disassembler of requirements.txt")
    text = subprocess.check_output(
        [tools / "cuobjdump", "-sass", "-arch", "sm_90", path],
        text=True,
        env=os.environ | {"NVDISASM_PATH": str(tools)},
    )
    kernels = {}
    for function in text.split("Function : ")[1:]:
        code = [(int(at, 16), name, rest) for at, name, rest in INSTRUCTION.findall(function)]
        jumps = [(int(rest.split()[-1], 16), at) for at, name, rest in code if name == "BRA"]
        kernels[function.split()[0]] = [
            Counter(name for at, name, _ in code if start <= at <= end)
            for start, end in jumps
            if start < end
        ]
    if not kernels:
        pytest.skip("this build has no code for compute capability 9.0")
    return kernels


def count(loop, pattern):
    return sum(times for name, times in loop.items() if re.match(pattern, name))


def main_loop(image, kernel):
    return max(loops_of(image)[kernel], key=Counter.total)


@pytest.mark.parametrize(
    ("image", "kernel", "claims"),
    [
        ("access", "read_global_32", {r"LDG\.E\.CONSTANT": 8}),
        ("access", "read_global_64", {r"LDG\.E\.64": 8}),
        ("access", "read_global_128", {r"LDG\.E\.128": 8}),
        ("access", "read_shared_32", {"LDS$": 24, "LDG": 0}),
        ("access", "read_shared_64", {r"LDS\.64": 24, "LDG": 0}),
        ("access", "read_shared_128", {r"LDS\.128": 24, "LDG": 0}),
        ("warp", "any_instruction", {r"VOTE\.ANY": 32, "LDS": 0}),
        ("warp", "all_instruction", {r"VOTE\.ALL": 32, "LDS": 0}),
        ("warp", "ballot_instruction", {"VOTE": 32, "LDS": 0}),
        ("warp", "shuffle_instruction", {"SHFL": 32, "LDS": 0}),
        ("warp", "any_shared", {"STS": 32, "LDS": 32, "VOTE": 0}),
        ("warp", "all_shared", {"STS": 32, "LDS": 32, "VOTE": 0}),
        ("warp", "ballot_shared", {"STS": 32, r"LDS\.128": 64, "VOTE": 0}),
        ("warp", "shuffle_shared", {"STS": 32, "LDS": 32, "SHFL": 0}),
        ("registers", "free_1", {"FFMA": 256}),
        ("registers", "free_224", {"FFMA": 448, "LDL|STL": 0}),
        ("registers", "mix_100", {"FFMA": 128, "FMUL|MOV|IMAD": 0}),
        ("registers", "mix_110", {"FFMA": 128, "FMUL": 128, "MOV|IMAD": 0}),
        ("registers", "mix_101", {"FFMA": 128, "LOP3": 64, "MOV|IMAD": 0}),
        ("precision", "intensity_f32", {"FFMA": 128}),
        ("precision", "intensity_f64", {"DFMA": 64}),
        ("precision", "sum_plain", {"FADD": 32}),
        ("precision", "sum_compensated", {"FADD": 4 * 32}),
        ("precision", "sum_paired", {"FADD": 10 * 32, "D": 0}),
        ("precision", "sum_mixed", {"F2F": 32, "DADD": 32}),
        ("precision", "stepping_plain", {"FFMA": 64}),
        ("precision", "stepping_double", {"DFMA": 64}),
        ("arithmetic", "chains_f32", {"FFMA": 1024}),
        ("arithmetic", "chains_f64", {"DFMA": 1024}),
    ],
)
def test_a_kernels_loop_holds_its_instructions(image, kernel, claims):
    loop = main_loop(image, kernel)
    assert {pattern: count(loop, pattern) for pattern in claims} == claims


def test_each_branch_has_code_of_its_own():
    assert [count(loop, "FFMA") for loop in loops_of("warp")["diverge"]].count(32) == 32


def test_capped_registers_spill_inside_the_loop():
    assert count(main_loop("registers", "capped_112"), "LDL") >= 112 - 64


def test_atomics_are_neither_merged_nor_dropped():
    assert len(loops_of("atomics")) == 36
    for kernel in loops_of("atomics"):
        space, operation, kind = kernel.split("_")
        unit = "ATOMS" if space == "shared" else "(ATOMG|REDG?)"
        # Shared memory adds only 32-bit integers itself. For the rest it loops on a swap.
        looped = space == "shared" and kind not in ("i32", "u32")
        name = {"add": "CAST" if looped else "ADD", "exchange": "EXCH", "cas": "CAS"}[operation]
        loop = main_loop("atomics", kernel)
        assert count(loop, rf"{unit}\..*{name}") == 8, kernel
        assert count(loop, "VOTE|REDUX|SHFL") == 0, kernel
