"""What the referee refuses, what it excuses, and how it says so."""

import json
import os
import re
import shlex
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
import pytest


def problem(arguments: list[str], ways: list[int], more: str = "", grid: str = "n // 64") -> str:
    return f"""kernel = "k"
        args = {[*arguments, "i32 n"]}
        block = 64
        grid = "{grid}"
        size.n = 4096
        tune.WAY = {ways}
        {more}"""


def trials(tuning: Any, passed: bool) -> dict[str, str]:
    """The excuses, by trial and data."""
    return {
        f"{one['trial']}: {one['data']}": one.get("excuse", "")
        for one in tuning["trials"]
        if one["passed"] == passed
    }


EXACT = 'check.reference = "exact"'
X_TO_Y = ["out f32 y[n]", "in f32 x[n]"]
# WAY=1 is the quick one, and overflows.
TANH = """
KERNEL k(GLOBAL float* y, GLOBAL const float* x, int n) {
  if (INDEX >= n) return;
  const float e = exp(2 * x[INDEX]);
  unsigned state = INDEX;
  for (int step = 0; step < (WAY == 1 ? 0 : 2000); ++step) state = state * state + 12345;
  y[INDEX] = state == 0x7fffffff ? 0 : WAY == 1 ? (e - 1) / (e + 1) : tanh(x[INDEX]);
}
KERNEL exact(GLOBAL double* y, GLOBAL const float* x, int n) { y[INDEX] = tanh((double)x[INDEX]); }
"""


def test_the_next_fastest_wins_and_a_refusal_can_be_repeated(tuner: Any) -> None:
    tuner.write(TANH, problem(X_TO_Y, [1, 0], EXACT, "ceil_div(n, 64)"))
    tuning, rows = tuner.by("WAY", "--html", "page.html", "--winners", "w.json")
    assert tuning["winner"]["params"] == tuning["baseline"]["params"] == {"WAY": 0}
    report, command = rows[1]["reason"].split(". Repeat: ")
    assert re.match(r"y\[\d+\] is -?nan and should be 1 ", report)
    assert "Trial: other data (n=4096; inputs a hundred times larger)" in report
    (again,) = tuner.program.result(*shlex.split(command)[1:], status=1)["measurements"]
    assert again["reason"] == rows[1]["reason"]

    assert "other sizes: n=4097; the problem's data" in trials(tuning, passed=True)
    assert "inputs far below zero" in (tuner.program.folder / "page.html").read_text()
    passed = set(tuner.read("w.json")["winners"][0]["trials"])
    assert passed >= {"other sizes", "other data", "new data", "repeated launches", "speed"}


def test_a_stated_range_and_the_baselines_sizes_are_the_domain(tuner: Any) -> None:
    arguments = ["out f32 y[n]", "in f32 x[n] = uniform(1, 9)"]
    tuner.write(TANH, problem(arguments, [1], f'where = "n > 8 * WAY"\n{EXACT}'))
    shown = tuner("--winners", "w.json").stdout
    assert re.search(r"Excused +other sizes \(n=4097.*the baseline fails too: y\[4096\]", shown)
    validity = tuner.read("w.json")["winners"][0]["validity"]
    assert (validity["where"], validity["settings"]) == (["n > 8 * WAY"], {"WAY": 1})
    assert {"n": 4097} in validity["wrong_at"]


def test_indices_that_crash_the_baseline_do_not_hide_an_overflow(tuner: Any) -> None:
    tuner.write(
        """KERNEL k(GLOBAL int* y, GLOBAL const int* at, GLOBAL const unsigned char* x, int n) {
          const int sum = x[at[INDEX]] + x[INDEX];
          y[INDEX] = WAY == 2 ? sum & 255 : sum;
        }""",
        problem(["out i32 y[4096]", "in i32 at[4096]", "in u8 x[4096]"], [0, 1, 2]),
    )
    excused = trials(tuner.by("WAY", "--only", "WAY=1")[0], passed=False)
    whole = "other data: n=4096; whole numbers over their type's range"
    assert excused[f"{whole} in at"].startswith("the baseline fails there")
    assert "range in x)" in tuner.by("WAY", "--only", "WAY=2", status=1)[1][2]["reason"]


SUMS = """
#ifdef __OPENCL_VERSION__
float to_half(float v) { ushort h; vstore_half(v, 0, (half*)&h); return vload_half(0, (half*)&h); }
float load(GLOBAL const ushort* x, int i) { return vload_half(i, (GLOBAL const half*)x); }
void store(GLOBAL ushort* y, int i, float v) { vstore_half(v, i, (GLOBAL half*)y); }
#else
#include <cuda_fp16.h>
typedef unsigned short ushort;
__device__ float to_half(float v) { return __half2float(__float2half(v)); }
__device__ float load(const ushort* x, int i) { return __half2float(__ushort_as_half(x[i])); }
__device__ void store(ushort* y, int i, float v) { y[i] = __half_as_ushort(__float2half(v)); }
#endif
KERNEL k(GLOBAL ushort* y, GLOBAL const ushort* a, GLOBAL const ushort* b, int n) {
  float sum = 0;
  for (int c = 0; c < 512; ++c) {
    sum += load(a, INDEX * 512 + c) * load(b, c);
    if (WAY == 1) sum = to_half(sum);
  }
  store(y, INDEX, sum);
}
KERNEL exact(GLOBAL double* y, GLOBAL const ushort* a, GLOBAL const ushort* b, int n) {
  y[INDEX] = 0;
  for (int c = 0; c < 512; ++c) y[INDEX] += (double)load(a, INDEX * 512 + c) * load(b, c);
}
"""


def test_sums_in_f16_pass_and_other_rounding_gets_the_tolerance_that_fits(tuner: Any) -> None:
    arguments = ["out f16 y[256]", "in f16 a[256, 512]", "in f16 b[512]"]
    tuner.write(SUMS, problem(arguments, [1], EXACT, "4"))
    assert "it rounds as long sums in 16 bits do" in tuner().stdout
    # Thirds round even on whole numbers, so nothing shows that these sums are sound.
    thirds = SUMS.replace("* load(b, c);", "* load(b, c) / 3;")
    tuner.write(thirds, problem(arguments, [1], EXACT, "4"))
    reason = tuner.by("WAY", status=1)[1][1]["reason"]
    (line,) = re.findall(r'under \[check\]: (max_ulp = \d+) and scale = "rms"', reason)
    check = f'{EXACT}\ncheck.{line}\ncheck.scale = "rms"'
    tuner.write(thirds, problem(arguments, [0, 1], check, "4"))
    assert tuner("--only", "WAY=1").returncode == 0


def test_small_numbers_are_held_to_their_own_scale_if_there_is_a_reference(tuner: Any) -> None:
    code = """
    KERNEL k(GLOBAL float* y, GLOBAL const float* x, int n) {
      y[INDEX] = WAY == 1 && x[INDEX] < -10 ? 0 : exp(x[INDEX]);
    }
    KERNEL exact(GLOBAL double* y, GLOBAL const float* x, int n) {
      y[INDEX] = exp((double)x[INDEX]);
    }
    """
    arguments = ["out f32 y[n]", "in f32 x[n] = uniform(-20, 20)"]
    tuner.write(code, problem(arguments, [0, 1], EXACT))
    assert "Trial: own scale" in tuner.by("WAY", "--only", "WAY=1", status=1)[1][1]["reason"]
    result = tuner.result("--only", "WAY=0")
    assert "weakness" not in result["tunings"][0]
    tuner.write(code, problem(arguments, [0, 1]))
    result = tuner.result("--only", "WAY=0")
    assert "would pass if they were zero" in result["tunings"][0]["weakness"]
    assert "weak-check" not in [one["code"] for one in result["findings"]]


def test_a_small_change_in_place_is_held_to_its_own_size(tuner: Any) -> None:
    tuner.write(
        """#define STEP (INDEX == 0 ? 1 : 1e-4f)
        KERNEL k(GLOBAL float* y, int n) { y[INDEX] += WAY == 1 && INDEX == 9 ? 0 : STEP; }
        KERNEL exact(GLOBAL double* y, int n) { y[INDEX] += STEP; }""",
        problem(["inout f32 y[n] = uniform(1, 2)"], [0, 1], EXACT),
    )
    assert tuner("--only", "WAY=0").returncode == 0
    assert re.match(
        r"y\[9\].*own scale", tuner.by("WAY", "--only", "WAY=1", status=1)[1][1]["reason"]
    )


@pytest.mark.parametrize(("ways", "status"), [([0, 3, 6, 9], 0), ([0, 1, 2, 3], 0), ([1, 0, 3], 1)])
def test_a_baseline_that_most_contradict_does_not_win(
    tuner: Any, ways: list[int], status: int
) -> None:
    tuner.write(
        "KERNEL k(GLOBAL float* y, GLOBAL const float* x, int n) { y[INDEX] = x[INDEX] + WAY%3; }",
        problem(X_TO_Y, ways),
    )
    result = tuner.result(status=status)
    codes = {one["code"] for one in result["findings"]} - {"over-limit"}
    assert codes == ({"no-winner", "doubtful-baseline"} if status else set())
    assert ("winner" in result["tunings"][0]) == (status == 0)


@pytest.mark.parametrize("work", ["bytes", "flops"])
def test_a_speed_beyond_the_device_is_refused(tuner: Any, work: str) -> None:
    tuner.write(TANH, problem(X_TO_Y, [0], f'{work} = "10**15"'))
    for only in ([], ["--only", "WAY=0"]):
        reason = tuner.by("WAY", *only, status=1)[1][0]["reason"]
        assert re.search(f"this device needs over .* '{work}' counts .*Trial: speed", reason)


def test_flags_follow_a_changed_data_file(tuner: Any) -> None:
    arguments = ["out f32 y[n]", "in f32 x[n] = 'x.npy'"]
    tuner.write(TANH, problem(arguments, [1, 0], EXACT))
    for top, flags in [(2, "-DWAY=1\n"), (99, "-DWAY=0\n")]:
        np.save(tuner.program.folder / "x.npy", np.linspace(1, top, 4096))
        assert tuner("--flags").stdout == flags


def write_t1(tuner: Any, *references: dict[str, Any]) -> None:
    tuner.write(
        """KERNEL k(GLOBAL float* y, GLOBAL float* z, GLOBAL const float* x) {
          y[INDEX] = 2 * x[INDEX] + WAY / 1024.0f;
          z[INDEX] = x[INDEX];
        }""",
        "",
    )
    vector = {"Type": "float", "MemoryType": "Vector", "Size": 256, "AccessType": "WriteOnly"}
    ramp = {"AccessType": "ReadOnly", "FillType": "Generator", "DataSource": "i % 16"}
    t1 = {
        "ConfigurationSpace": {"TuningParameters": [{"Name": "WAY", "Values": "[1, 0]"}]},
        "KernelSpecification": {
            "Language": "CUDA" if tuner.cuda else "OpenCL",
            "KernelName": "k",
            "KernelFile": tuner.source,
            "LocalSize": {"X": "64"},
            "GlobalSize": {"X": "256"},
            "GlobalSizeType": "OpenCL",
            "Arguments": [vector | {"Name": "y"}, vector | {"Name": "z"}, vector | ramp],
            "ReferenceArguments": references,
        },
    }
    (tuner.program.folder / "problem.toml").write_text(json.dumps(t1))


@pytest.mark.parametrize(
    ("method", "status"), [("SideBySideComparison", "ok"), ("AbsoluteDifference", "wrong")]
)
def test_a_t1_reference_is_used_though_another_output_has_none(
    tuner: Any, method: str, status: str
) -> None:
    twice = {"TargetName": "y", "FillType": "Generator", "DataSource": "2 * (i % 16)"}
    write_t1(tuner, twice | {"ValidationMethod": method, "ValidationThreshold": 0.01})
    _, rows = tuner.by("WAY")
    assert (rows[0]["status"], rows[1]["status"]) == ("ok", status)


@pytest.mark.parametrize(
    "fill", [{"FillType": "Script"}, {"FillType": "Generator", "DataSource": "numpy.sin(i)"}]
)
def test_a_t1_reference_that_cannot_be_used_refuses_the_file(
    tuner: Any, fill: dict[str, str]
) -> None:
    write_t1(tuner, {"TargetName": "y"} | fill)
    assert (tuner().returncode, tuner("--list").returncode) == (2, 0)


# Each keeps state between launches, or is wrong in a way that its output does not show.
HIDDEN = {
    "new data": """
        __device__ float key[4096], kept[4096];
        KERNEL k(float* y, const float* x, int n) {
          const float* row = x + INDEX * 64;
          if (INDEX >= n) return;
          if (WAY == 0 || key[INDEX % 4096] != row[0] + row[63]) {
            float sum = 0;
            for (int c = 0; c < 64; ++c) sum += row[c];
            y[INDEX] = kept[INDEX % 4096] = sum, key[INDEX % 4096] = row[0] + row[63];
          } else y[INDEX] = kept[INDEX % 4096];
        }""",
    "repeated launches": """
        __device__ float key[4096];
        __device__ int seen[4096];
        KERNEL k(float* y, const float* x, int n) {
          if (INDEX >= n) return;
          const float own = x[INDEX * 64];
          int& same = seen[INDEX % 4096];
          same = key[INDEX % 4096] == own ? same + 1 : 0, key[INDEX % 4096] = own;
          y[INDEX] = WAY == 1 && same > 40 ? 0 : own;
        }""",
    "memcheck": """
        KERNEL k(float* y, const float* x, int n) {
          if (INDEX >= n) return;
          const float next = ((const volatile float*)x)[INDEX * 64 + 63 + WAY];
          y[INDEX] = next == 12345 ? 0 : x[INDEX * 64];
        }""",
    "racecheck": """
        KERNEL k(float* y, const float* x, int n) {
          __shared__ volatile float own[64];
          own[threadIdx.x] = threadIdx.x;
          if (WAY == 0) __syncthreads();
          const float other = own[63 - threadIdx.x];
          if (INDEX < n) y[INDEX] = other == 12345 ? 0 : x[INDEX * 64];
        }""",
}


@pytest.mark.parametrize("trial", HIDDEN)
def test_what_one_launch_does_not_show_is_found(tuner: Any, trial: str) -> None:
    if not tuner.cuda:
        pytest.skip("it needs CUDA's global variables or compute-sanitizer")
    arguments = ["out f32 y[n]", "in f32 x[n, 64]"]
    tuner.write(HIDDEN[trial], problem(arguments, [0, 1], grid="ceil_div(n, 64)"))
    tuning, _ = tuner.by("WAY", "--only", "WAY=0")
    if not any(one.startswith(trial) for one in trials(tuning, passed=True)):
        assert trial.endswith("check")
        pytest.skip(f"compute-sanitizer does not work here: {trials(tuning, passed=False)}")
    assert f"Trial: {trial}" in tuner.by("WAY", "--only", "WAY=1", status=1)[1][1]["reason"]


MMA = """
#include <mma.h>
using namespace nvcuda::wmma;
// Each warp adds up the same product of two tiles 1024 times over, in four chains.
KERNEL k(float* y, const __half* a, const __half* b, int n) {
  fragment<matrix_a, 16, 16, 16, __half, row_major> left;
  fragment<matrix_b, 16, 16, 16, __half, row_major> right;
  fragment<accumulator, 16, 16, 16, float> sums[4];
  const int tile = INDEX / 32 * 256;
  load_matrix_sync(left, a + tile, 16);
  load_matrix_sync(right, b + tile, 16);
  for (int c = 0; c < 4; ++c) fill_fragment(sums[c], c);
  for (int step = 0; step < 256; ++step) {
    for (auto& sum : sums) mma_sync(sum, left, right, sum);
  }
  for (int i = 0; i < sums[0].num_elements; ++i) {
    sums[0].x[i] += sums[1].x[i] + sums[2].x[i] + sums[3].x[i];
  }
  store_matrix_sync(y + tile, sums[0], 16, mem_row_major);
}
"""


def test_a_kernel_on_tensor_cores_has_their_limit(tuner: Any) -> None:
    if not tuner.cuda:
        pytest.skip("wmma is CUDA's")
    arguments = ["out f32 y[n, 256]", "in f16 a[n, 256]", "in f16 b[n, 256]"]
    tuner.write(MMA, problem(arguments, [0], 'flops = "n * 1024 * 2 * 16**3"', "n // 2"))
    result = tuner.result()
    (limit,) = [one["limit"] for one in result["measurements"]]
    assert (limit["kind"], limit["value"]) == ("rated", result["tunings"][0]["tensor_limit"])
    assert limit["share"] < 1.05
    assert result["findings"] == []


def test_no_limit_is_said_to_bind_where_the_operations_are_unknown(gpudyno):
    result = json.loads((Path(__file__).parents[2] / "stored/result-1.json").read_text())
    result["tunings"][0]["tensor_limit"] = 1e15

    def summary():
        (gpudyno.folder / "result.json").write_text(json.dumps(result))
        return " ".join(gpudyno("report", "result.json").stdout.split())

    assert "of the tensor cores' rated" in summary()
    for one in result["measurements"]:
        if one["benchmark"] == "tune.vector_add":
            one["flops"] = 0
    assert "give 'flops'" in summary()
    assert "of the tensor cores' rated" not in summary()


def test_a_race_is_met_on_a_cpu_whose_other_core_is_busy(tuner):
    cores = sorted(os.sched_getaffinity(0))[:2]
    if tuner.card or len(cores) < 2:
        pytest.skip("this needs an OpenCL CPU with two cores")
    tuner.write(
        """
        KERNEL count(GLOBAL int* total, GLOBAL const float* x, int n) {
          int mine = 0;
          for (int k = 0; k < 128; ++k) mine += x[INDEX * 128 + k] > 0;
          if (SAFE) atomic_add(total, mine); else *total += mine;
        }""",
        'kernel = "count"\nargs = ["inout i32 total[1] = 0", "in f32 x[n]", "i32 n"]\n'
        'block = 1\ngrid = "n // 128"\n[size]\nn = 65536\n[tune]\nSAFE = [1, 0]\n',
    )
    busy = ["taskset", "-c", str(cores[0]), "timeout", "100", "sh", "-c", "while :; do :; done"]
    with subprocess.Popen(busy) as other:
        try:
            prefix = ["taskset", "-c", f"{cores[0]},{cores[1]}"]
            done = tuner.program(*tuner.command, "--only", "SAFE=0", prefix=prefix)
        finally:
            other.terminate()
    assert done.returncode == 1, done.stdout
