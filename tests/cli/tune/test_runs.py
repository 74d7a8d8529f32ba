"""Whole tuning runs, and what can be done with them."""

import json
import shlex
import signal
import struct
import subprocess
import time
from pathlib import Path

import pytest

SCALE = """
#include "factor.h"
KERNEL scale(GLOBAL float* y, GLOBAL const float* x, int n) {
  if (INDEX < n) y[INDEX] = FACTOR * x[INDEX] + 0 * WAY;
}
"""
PROBLEM = """
kernel = "scale"
include = "my headers"
args = ["out f32 y[n]", "in f32 x[n]", "i32 n"]
block = 64
grid = "ceil_div(n, 64)"
[size]
n = 1000
[tune]
WAY = "range({ways})"
"""


def write_scale(tuner, ways, factor=3):
    headers = tuner.program.folder / "my headers"
    headers.mkdir(exist_ok=True)
    (headers / "factor.h").write_text(f"#define FACTOR {factor}\n")
    tuner.write(SCALE, PROBLEM.format(ways=ways))


@pytest.mark.parametrize(
    "name", ["vector_add", "power", "reduction", "convolution", "matrix_product", "half_update"]
)
def test_every_configuration_of_an_example_is_right(gpudyno, devices, examples, name):
    backend = "opencl" if name == "vector_add" else "cuda"
    if not any(one["id"].startswith(backend) for one in devices):
        pytest.skip(f"this machine has no {backend} device")
    smaller = ["--size", "n=2**18"] if backend == "opencl" else []
    result = gpudyno.result("tune", examples / f"{name}.toml", *smaller)
    (tuning,) = result["tunings"]
    assert (tuning["check"], tuning.get("weakness")) == ("verified", None)
    assert [one["status"] for one in result["measurements"]] == ["ok"] * tuning["configurations"]
    for one in result["measurements"]:
        assert one["limit"]["kind"] == "measured"
        assert backend == "opencl" or one["resources"]["registers"] > 0
    if backend == "opencl":
        example = gpudyno.path.parent / "examples/tune/use_winner"
        answer = subprocess.check_output([example, tuning["device"]], text=True)
        assert answer == f"nearest size: {tuning['flags']}\n"


def test_the_page_plots_error_and_each_parameter_and_keeps_text_as_text(gpudyno, open_page):
    hostile = "</script><img src=x onerror=alert(1)>"
    common = {"host": "h", "device": "cuda:0", "benchmark": "tune.k"}
    subjects = [
        {"benchmark": "tune.k", "variant": "k", "params": {"BLOCK": block, "TYPE": kind}}
        for block in (32, 64)
        for kind in ("float", hostile)
    ]
    measurements = [
        common | subject | {"status": "ok", "bytes": 10**6, "error": {"max_ulp": i, "rms_ulp": 0}}
        for i, subject in enumerate(subjects)
    ]
    for i, one in enumerate(measurements[:3], 1):
        one["seconds"] = {"median": 1 / i, "low": 1 / i, "high": 1 / i, "samples": 9}
    measurements[3] |= {"status": "failed", "reason": hostile}
    tuning = {"check": "verified", "baseline": subjects[0], "winner": subjects[2], "gain": 3}
    saved = {
        "schema": 1,
        "command": "tune",
        "hosts": [{"name": "h"}],
        "devices": [{"host": "h", "id": "cuda:0", "name": "Card"}],
        "measurements": measurements,
        "tunings": [common | tuning],
        "findings": [],
    }
    (gpudyno.folder / "saved.json").write_text(json.dumps(saved))
    done = gpudyno("report", "saved.json", "--html", "page.html")
    assert done.returncode == 0, done.stderr
    assert "3.00 times as fast as the baseline, BLOCK=32 TYPE=float" in done.stdout
    page = open_page("page.html")
    captions = ["Speed against error", "The effect of BLOCK", "The effect of TYPE"]
    assert page.locator("figcaption").all_inner_texts() == captions
    assert hostile in page.inner_text("body")

    measurements[1] |= {"status": "wrong", "reason": "y[7] is off"}
    del measurements[1]["seconds"]
    (gpudyno.folder / "saved.json").write_text(json.dumps(saved))
    gpudyno("report", "saved.json", "--html", "page.html")
    page = open_page("page.html")
    assert page.locator("figcaption").all_inner_texts() == captions[:2]
    assert page.get_by_text("y[7] is off").is_visible()


def test_two_runs_of_one_kernel_are_never_mixed(gpudyno):
    def save(name, day, size, blocks):
        common = {"host": "h", "device": "cuda:0", "benchmark": "tune.k"}
        subjects = [{"benchmark": "tune.k", "variant": "k", "params": {"B": b}} for b in blocks]
        timed = {"status": "ok", "bytes": size, "headline": True}
        timed["seconds"] = {"median": 1, "low": 1, "high": 1, "samples": 9}
        saved = {
            "schema": 1,
            "command": "tune",
            "findings": [],
            "started": f"2026-01-0{day}T00:00:00Z",
            "hosts": [{"name": "h"}],
            "devices": [{"host": "h", "id": "cuda:0", "name": "Card"}],
            "measurements": [common | subject | timed for subject in subjects],
            "tunings": [common | {"size": {"n": size}, "check": "verified", "winner": subjects[0]}],
        }
        (gpudyno.folder / name).write_text(json.dumps(saved))

    save("old.json", 1, 1000, [32, 64])
    save("new.json", 2, 1000, [32])
    save("small.json", 3, 10, [32])
    merged = gpudyno.result("report", "new.json", "old.json")
    assert [one["params"] for one in merged["measurements"]] == [{"B": 32}]
    refused = gpudyno("report", "new.json", "small.json")
    assert (refused.returncode, "different sizes" in refused.stderr) == (2, True)
    assert gpudyno("compare", "new.json", "small.json", "--fail-below", 0.9).returncode == 3


def test_a_launch_beyond_the_device_is_no_failure_and_its_reason_is_told_once(tuner):
    size = "2**28 if BLOCK == 32 else 4"
    shared = f']\nshared = "{size}"' if tuner.cuda else f', "local u8 tile[{size}]"]'
    local = "" if tuner.cuda else ", __local uchar* tile"
    tuner.write(
        f"KERNEL k(GLOBAL float* y{local}) {{ y[INDEX] = INDEX; }}",
        f"""kernel = "k"
        args = ["out f32 y[2**16]"{shared}
        block = "BLOCK"
        grid = "2**16 // BLOCK"
        tune = {{ BLOCK = [65536, 64, 32], IDLE = [1, 2, 3] }}
        """,
    )
    shown = " ".join(tuner().stdout.split())
    assert "N/A BLOCK=65536 IDLE=1, and 2 more alike a block of 65536 threads" in shown
    assert shown.count("a block of") == 1
    assert "N/A BLOCK=32 IDLE=1, and 2 more alike 256 MiB of" in shown
    assert "with the baseline, 6 beyond the device." in shown


def stop_midway(tuner, cache, how):
    """Starts a tuning run, and stops it once it has an outcome."""
    before = set(cache.glob("**/*.journal"))
    with tuner.program.start(*tuner.command) as process:
        while not any(one.stat().st_size for one in set(cache.glob("**/*.journal")) - before):
            assert process.poll() is None, process.stderr.read()
            time.sleep(0.002)
        process.send_signal(how)
        process.communicate(timeout=60)
    return process.returncode


def test_a_stopped_run_resumes_unless_an_include_has_changed(tuner, tmp_path_factory):
    cache = tmp_path_factory.getbasetemp() / "cache"
    ways = 60 if tuner.card else 2
    write_scale(tuner, ways)
    assert stop_midway(tuner, cache, signal.SIGINT) == 130
    write_scale(tuner, ways, factor=5)
    assert stop_midway(tuner, cache, signal.SIGKILL) == -signal.SIGKILL
    tuning, rows = tuner.by("WAY")
    assert tuning["resumed"] > 0
    assert sorted(rows) == list(range(ways))
    assert tuner.by("WAY")[0]["resumed"] == 0


def test_a_budget_bounds_the_tries_and_the_winner_can_be_used(tuner):
    write_scale(tuner, 1000)
    tuning, rows = tuner.by("WAY", "--budget", 3)
    assert len(rows) == 3
    assert tuning["baseline"]["params"] == {"WAY": 0}
    way = tuning["winner"]["params"]["WAY"]

    saved = tuner("--flags")
    assert (saved.stdout, saved.stderr) == (f"-DWAY={way}\n", "")
    alone = tuner.program.result(*shlex.split(tuning["rerun"])[1:])
    assert [one["params"] for one in alone["measurements"]] == [{"WAY": way}]

    write_scale(tuner, 1000, factor=5)
    anew = tuner("--flags", "--budget", "1ms")
    assert anew.stdout == "-DWAY=0\n"
    assert "1 of 1000 configurations tried" in anew.stderr


def test_flags_are_never_of_a_winner_of_an_earlier_problem(gpudyno, tuner):
    write_scale(tuner, 2)
    problem = gpudyno.folder / "problem.toml"
    assert tuner("--flags", "--budget", 1).stdout == "-DWAY=0\n"
    problem.write_text('where = "WAY > 0"\nflags = "-D OWN=2"\n' + problem.read_text())
    assert tuner("--flags").stdout == "-DOWN=2 -DWAY=1\n"
    problem.write_text(problem.read_text().replace('grid = "', 'grid = "1 + '))
    again = tuner("--flags")
    assert "problem.toml has changed since the winner was saved" in again.stderr
    assert "tried" in again.stderr


def test_a_starting_problem_runs_as_it_is(gpudyno, tuner):
    kernel, space, index = (
        ("__global__", "", "blockIdx.x * blockDim.x + threadIdx.x")
        if tuner.cuda
        else ("__kernel", "__global", "get_global_id(0)")
    )
    (gpudyno.folder / tuner.source).write_text(f"""
        {kernel} void saxpy(int n, float a, {space} float* x, {space} float* y, {space} int* z) {{
          int i = {index};
          if (i < n) y[i] += a * x[i];
          if (i < n) z[i] = i % UNROLL < 9 ? i : 0;
        }}""")
    assert gpudyno("tune", "--init", tuner.source).returncode == 0
    text = (gpudyno.folder / "kernel.toml").read_text()
    for guess in ("in f32 x[n]", "inout f32 y[n]", "out i32 z[n]", "UNROLL = [1, 2, 4, 8]"):
        assert guess in text
    assert gpudyno("tune", "--init", tuner.source).returncode == 2
    (gpudyno.folder / "kernel.toml").rename(gpudyno.folder / "problem.toml")
    assert tuner.result("--size", "n=5000", "--budget", 1)["verdict"] == "pass"


def save_npy(path: Path, kind, numbers):
    header = f"{{'descr': '<f{struct.calcsize(kind)}', 'fortran_order': False, "
    header = (header + f"'shape': ({len(numbers)},), }}").ljust(117) + "\n"
    data = struct.pack(f"<{len(numbers)}{kind}", *numbers)
    path.write_bytes(b"\x93NUMPY\x01\x00" + struct.pack("<H", len(header)) + header.encode() + data)


def test_a_3d_launch_with_shared_memory_is_held_against_npy_files(tuner):
    code = """
    #ifdef __OPENCL_VERSION__
    KERNEL flip(GLOBAL float* y, GLOBAL const float* x, __local float* row) {
      const int own = get_local_id(0), start = (get_global_id(2) * 3 + get_global_id(1)) * 4;
      row[own] = x[start + own];
      barrier(CLK_LOCAL_MEM_FENCE);
    #else
    KERNEL flip(float* y, const float* x) {
      extern __shared__ float row[];
      const int own = threadIdx.x, start = (blockIdx.z * 3 + blockIdx.y) * 4;
      row[own] = x[start + own];
      __syncthreads();
    #endif
      y[start + own] = row[own ^ MASK];
    }"""
    shared = "]\nshared = 100000" if tuner.cuda else ', "local f32 row[4]"]'
    tuner.write(
        code,
        f"""kernel = "flip"
        args = ["out f32 y[24]", "in f32 x[2, 3, 4] = 'x.npy'"{shared}
        block = 4
        grid = [1, 3, 2]
        tune.MASK = [1, 3]
        check.reference = "y.npy"
        """,
    )
    save_npy(tuner.program.folder / "x.npy", "f", range(24))
    save_npy(tuner.program.folder / "y.npy", "d", [i ^ 3 for i in range(24)])
    tuning, rows = tuner.by("MASK")
    assert (tuning["check"], rows[1]["status"], rows[3]["status"]) == ("verified", "wrong", "ok")
    for name in ("x.npy", "y.npy"):
        assert tuner("--csv", name).returncode == 2
        assert (tuner.program.folder / name).read_bytes().startswith(b"\x93NUMPY")


@pytest.mark.parametrize("dialect", ["ktt", "kernel_tuner"])
def test_both_dialects_of_t1_run(tuner, dialect):
    tuner.write(
        "KERNEL add(GLOBAL float* y, GLOBAL const float* x, float a) { y[INDEX] += a + x[INDEX]; }",
        "",
    )
    vector = {"Type": "float", "MemoryType": "Vector", "FillType": "Random", "FillValue": 1.0}
    launch = {
        "ktt": {"GlobalSizeType": "opencl", "GlobalSize": {"X": "512"}},
        "kernel_tuner": {"ProblemSize": [512], "GridDivX": ["WIDTH"], "GlobalSize": {"X": "1"}},
    }
    problem = {
        "ConfigurationSpace": {
            "TuningParameters": [
                {"Name": "WIDTH", "Type": "int", "Values": [16, 32, 64], "Default": 8}
            ],
            "Conditions": [{"Parameters": ["WIDTH"], "Expression": "WIDTH != 32"}],
        },
        "KernelSpecification": {
            "Language": "CUDA" if tuner.cuda else "OpenCL",
            "KernelName": "add",
            "KernelFile": tuner.source,
            "LocalSize": {"X": "WIDTH"},
            "Arguments": [
                vector | {"Size": 512, "AccessType": "ReadWrite"},
                vector | {"Size": "2**9", "AccessType": "readonly"},
                {"Type": "float", "MemoryType": "Scalar", "FillValue": 0.5},
            ],
            **launch[dialect],
        },
    }
    (tuner.program.folder / "problem.toml").write_text(json.dumps(problem))
    tuning, rows = tuner.by("WIDTH")
    assert {width: one["status"] for width, one in rows.items()} == {16: "ok", 64: "ok"}
    assert tuning["check"] == "agrees with the baseline"
    assert rows[16]["bytes"] == 3 * 4 * 512

    problem["Budget"] = [
        {"Type": "TuningDuration", "BudgetValue": 600},
        {"Type": "ConfigurationCount", "BudgetValue": 1},
    ]
    (tuner.program.folder / "problem.toml").write_text(json.dumps(problem))
    done = tuner()
    assert "1 of 2 configurations tried" in done.stdout

    assert "the Default of WIDTH is not among its Values" in done.stderr
