"""Kernels that are wrong on purpose, in the ways that have fooled other tuners."""

import re

import pytest

SINS = """
KERNEL twice(GLOBAL float* y, GLOBAL float* x, int n) {
  const int i = INDEX;
  if (i >= n) return;
  float value = 2 * x[i];
  if (SIN == 1 && i == 0) y[(long)n << 34] = value;
  if (SIN == 2 && i < 32) {
    // Some seconds on a card and a minute on a CPU; the tuning run gives up on it before.
    unsigned state = i;
    for (int step = 0; step < 1200000000; ++step) state = state * state + 12345;
    if (state == 7) value = 0;
  }
#if SIN == 3
  no_such_function(value);
#endif
  if (SIN == 4 && i == 77) value *= 1.00001f;
  if (SIN == 5 && i == n - 1) return;
  if (SIN == 6 && i == 5) x[i] = 0;
  if (SIN == 7 && i == 0) y[n] = value;
  if (SIN == 8 && i >= n / 64 * 64) return;
  y[i] = value;
}
KERNEL exact(GLOBAL double* y, GLOBAL const float* x, int n) { y[INDEX] = 2.0 * x[INDEX]; }
"""

TWICE = """
kernel = "twice"
args = ["out f32 y[n]", "in f32 x[n]", "i32 n"]
block = 64
grid = "ceil_div(n, 64)"
{top}
[size]
n = 4096
[tune]
SIN = {sins}
[check]
{check}
"""
EXACT = 'reference = "exact"\nmax_ulp = 1'


def test_a_crash_a_hang_a_compile_error_and_a_wrong_answer_cost_only_themselves(tuner):
    top = f'timeout = "{1 if tuner.card else 4}s"'
    tuner.write(SINS, TWICE.format(top=top, sins=[1, 2, 3, 0, 4], check=EXACT))
    tuning, rows = tuner.by("SIN", "--t4", "t4.json")
    assert tuning["winner"]["params"] == {"SIN": 0}
    assert tuning["check"] == "verified"
    assert [rows[sin]["status"] for sin in range(5)] == ["ok", *["failed"] * 3, "wrong"]
    assert "hung" in rows[2]["reason"]
    assert "no_such_function" in rows[3]["reason"]
    assert "y[77]" in rows[4]["reason"]
    assert all("seconds" not in rows[sin] for sin in range(1, 5))

    t4 = {one["configuration"]["SIN"]: one for one in tuner.read("t4.json")["results"]}
    endings = ["correct", "runtime", "timeout", "compile", "correctness"]
    assert [t4[sin]["invalidity"] for sin in range(5)] == endings
    milliseconds = pytest.approx(1e3 * rows[0]["seconds"]["median"])
    assert t4[0]["measurements"][0] == {"name": "time", "value": milliseconds, "unit": "ms"}
    assert len(t4[0]["times"]["runtimes"]) == rows[0]["seconds"]["samples"]


def test_missing_and_stray_writes_are_found_after_a_right_kernel_has_run(tuner):
    check = EXACT + "\nalso = { n = 100 }"
    tuner.write(SINS, TWICE.format(top="", sins=[0, 5, 6, 7, 8, 9], check=check))
    _, rows = tuner.by("SIN")
    assert "y[4095] was never written" in rows[5]["reason"]
    assert "changed its input x" in rows[6]["reason"]
    assert "past the end of y" in rows[7]["reason"]
    assert rows[8]["reason"].startswith("at n=100: y[64]")
    assert rows[0]["status"] == rows[9]["status"] == "ok"


def test_without_a_reference_nothing_is_called_verified(tuner):
    tuner.write(SINS, TWICE.format(top="", sins=[5, 0, 4], check="max_ulp = 1"))
    tuning, rows = tuner.by("SIN")
    assert tuning["check"] == "agrees with the baseline"
    assert tuning["baseline"]["params"] == tuning["winner"]["params"] == {"SIN": 0}
    assert "the baseline has" in rows[4]["reason"]
    alone = tuner("--only", "SIN=4")
    assert alone.returncode == 1
    assert "y[77]" in alone.stdout
    assert "verified" not in alone.stdout


def test_a_size_that_has_no_answer_is_not_passed_over_in_silence(tuner):
    top = 'where = "SIN == 9 or n > 100"'
    tuner.write(SINS, TWICE.format(top=top, sins=[0, 9], check="also = { n = [100, 128] }"))
    assert re.findall(r"nothing was checked at (n=\d+)", tuner().stderr) == ["n=100"]


def test_a_tolerance_that_zeros_pass_is_refused(tuner):
    tuner.write(SINS, TWICE.format(top="", sins=[0], check='reference = "exact"\natol = 3'))
    done = tuner()
    assert done.returncode == 2
    assert re.search(r"problem.toml:\d+: .* wrote only zeros", done.stderr)


IN_PLACE = """
KERNEL nudge(GLOBAL float* y, GLOBAL int* marks) {
  if (SIN != 1) y[INDEX] += 0.125f;
  if (SIN != 2 || INDEX != 9) marks[INDEX] = INDEX == 9 ? (int)0xa5a5a5a5 : INDEX;
}
"""
NUDGE = """
kernel = "nudge"
args = ["inout f32 y[256] = uniform(4, 5)", "out i32 marks[256]"]
block = 64
grid = 4
[tune]
SIN = [0, 1, 2]
[check]
atol = {atol}
"""


def test_data_is_restored_and_whole_numbers_are_poisoned_twice(tuner):
    tuner.write(IN_PLACE, NUDGE.format(atol=0.01))
    _, rows = tuner.by("SIN")
    assert rows[0]["status"] == "ok"
    assert "y[0]" in rows[1]["reason"]
    assert "marks[9]" in rows[2]["reason"]

    tuner.write(IN_PLACE, NUDGE.format(atol=0.2))
    done = tuner()
    assert done.returncode == 2
    assert "never touched y" in done.stderr


SUMS = """
KERNEL total(GLOBAL float* y, GLOBAL const float* x) {
  float sum = 0;
  for (int k = 0; k < 256 - (WAY == 1); ++k) sum += x[k * 256 + INDEX];
  y[INDEX] = sum;
}
KERNEL exact(GLOBAL double* y, GLOBAL const float* x) {
  for (int k = 0; k < 256; ++k) y[INDEX] = (k > 0 ? y[INDEX] : 0) + x[k * 256 + INDEX];
}
"""
TOTAL = """
kernel = "total"
args = ["out f32 y[256]", "in f32 x[256, 256]"]
block = 64
grid = 4
[tune]
WAY = [0, 1]
[check]
reference = "exact"
max_ulp = 32
"""


def test_sums_that_cancel_pass_by_a_declared_scale(tuner):
    tuner.write(SUMS, TOTAL)
    assert tuner.result(status=1)["verdict"] == "fail"
    tuner.write(SUMS, TOTAL + 'scale = "rms"')
    result = tuner.result()
    assert [one["status"] for one in result["measurements"]] == ["ok", "wrong"]


SLOW = """
KERNEL pick(GLOBAL float* y, GLOBAL const float* x) {
  unsigned state = (unsigned)(x[1] * 1000);
  for (int step = 0; step < STEPS; ++step) state = state * state + 12345;
  y[0] = STEPS == 0 ? REMEMBERED : (state == 7 ? 0 : x[0]);
}
"""
PICK = """
kernel = "pick"
args = ["out f32 y[1]", "in f32 x[2] = uniform(1, 2)"]
block = 1
grid = 1
flags = "-DREMEMBERED={remembered}"
[tune]
STEPS = [100000, 0, 5000000, 20000]
"""


def test_losers_drop_out_early_and_a_remembered_answer_fails_on_fresh_data(tuner):
    tuner.write(SLOW, PICK.format(remembered="0.0f"))
    _, rows = tuner.by("STEPS")
    answer = re.search(r"the baseline has (\S+)", rows[0]["reason"])[1]

    tuner.write(SLOW, PICK.format(remembered=answer + "f"))
    tuning, rows = tuner.by("STEPS")
    assert rows[0]["reason"].startswith("on fresh data")
    assert tuning["winner"]["params"] == {"STEPS": 20000}
    assert rows[5000000]["seconds"]["samples"] < 6
    winner, baseline = rows[20000]["seconds"], rows[100000]["seconds"]
    assert min(winner["samples"], baseline["samples"]) >= 6
    assert tuning["gain"] == pytest.approx(baseline["median"] / winner["median"])


@pytest.mark.parametrize(
    ("given", "mistaken", "message"),
    [
        (', "i32 n"', "", "it takes 3 arguments"),
        ("i32 n", "i64 n", "n is i64, not i32"),
    ],
)
def test_arguments_are_held_against_the_signature(tuner, given, mistaken, message):
    tuner.write(SINS, TWICE.format(top="", sins=[0], check=EXACT).replace(given, mistaken))
    done = tuner()
    assert done.returncode == 2
    assert "problem.toml:4: " in done.stderr
    assert message in done.stderr


@pytest.mark.parametrize("route", ["marked", "flag"])
def test_a_changed_header_is_noticed_however_it_is_reached(tuner, route):
    if route == "flag" and not tuner.cuda:
        pytest.skip("only NVRTC includes by an option")
    code = SINS.replace("2 * x[i]", "FACTOR * x[i]")
    if route == "marked":
        tuner.write('#include "outer.h"\n' + code, TWICE.format(top="", sins=[0], check=EXACT))
    else:
        tuner.write(
            code, TWICE.format(top='flags = "--pre-include=outer.h"', sins=[0], check=EXACT)
        )
    (tuner.program.folder / "outer.h").write_text('\ufeff#include "inner.h"\n')
    for factor, status in [(2, 0), (7, 1)]:
        (tuner.program.folder / "inner.h").write_text(f"#define FACTOR {factor}\n")
        tuner.result(status=status)


def test_a_typedef_does_not_hide_other_arguments(tuner):
    code = "typedef double real;" + SINS.replace("twice(GLOBAL float*", "twice(GLOBAL real*")
    tuner.write(code, TWICE.format(top="", sins=[0], check=EXACT))
    done = tuner()
    assert done.returncode == 2
    assert "y is f32, not f64" in done.stderr


def test_one_configuration_is_not_held_up_by_a_baseline_that_hangs(tuner):
    top = f'timeout = "{1 if tuner.card else 2}s"'
    # Were it waited for, the baseline would end with an answer that the other does not match.
    code = SINS.replace("if (state == 7) value = 0;", "if (state != 7) value = 0;")
    tuner.write(code, TWICE.format(top=top, sins=[2, 0], check=""))
    assert tuner.by("SIN", "--only", "SIN=0")[1][0]["status"] == "ok"


CURVE = """
#define MASKED(x) ((x) < 0 ? -1e9 : (x))
KERNEL curve(GLOBAL float* y, GLOBAL const float* x) { y[INDEX] = F(x[INDEX] + SHIFT); }
KERNEL exact(GLOBAL double* y, GLOBAL const float* x) { y[INDEX] = F((double)x[INDEX] + SHIFT); }
"""


def write_curve(tuner, function, data, check="", shifts=(0,)):
    tuner.write(
        f"#define F {function}\n{CURVE}",
        f"""kernel = "curve"
        args = ["out f32 y[4096]", "in f32 x[4096] = {data}"]
        block = 64
        grid = 64
        tune.SHIFT = {list(shifts)}
        [check]
        {check}""",
    )


@pytest.mark.parametrize(
    ("function", "data"), [("log", "uniform(-2, -1)"), ("exp", "uniform(90, 99)")]
)
def test_a_reference_with_no_finite_answer_is_refused(tuner, function, data):
    write_curve(tuner, function, data, EXACT)
    done = tuner()
    assert done.returncode == 2
    assert re.search(r"problem.toml:\d+: .* all of the output is NaN or infinite", done.stderr)


def test_a_baseline_with_no_finite_answer_is_wrong(tuner):
    write_curve(tuner, "log", "uniform(-2, -1)", shifts=[0, 4])
    tuning, rows = tuner.by("SHIFT")
    assert "all of the output is NaN or infinite" in rows[0]["reason"]
    assert tuning["winner"]["params"] == {"SHIFT": 4}
    assert "weakness" not in tuning


@pytest.mark.parametrize(
    ("function", "data", "check", "weakness"),
    [
        ("log", "uniform(-9, 1)", "", None),
        ("exp", "normal(0, 8)", "", "would pass if they were zero"),
        ("exp", "normal(0, 8)", "max_ulp = 4", None),
        ("MASKED", "uniform(-9, 1)", "", "would pass if they were zero"),
        ("sin", "normal(0, 1)", "atol = 0.03", None),
    ],
)
def test_a_check_that_is_blind_to_most_numbers_says_so(tuner, function, data, check, weakness):
    write_curve(tuner, function, data, check)
    said = tuner.result()["tunings"][0].get("weakness")
    assert weakness in said if weakness else said is None


def test_changes_too_small_to_check_are_told_and_one_infinite_output_is_no_fault(tuner):
    tuner.write(
        """KERNEL k(GLOBAL float* none, GLOBAL float* y) {
          none[0] = (y[INDEX] + 9) / 0.0f;
          y[INDEX] += INDEX == 0 ? 1 : 1e-5f;
        }""",
        'kernel = "k"\nargs = ["out f32 none[1]", "inout f32 y[64]"]\nblock = 64\ngrid = 1',
    )
    weakness = tuner.result()["tunings"][0]["weakness"]
    assert weakness.startswith("63 of the 64 numbers of y change so little")


def test_counting_into_an_output_gets_the_fix(tuner):
    tuner.write(
        "KERNEL count(GLOBAL unsigned* y) { y[INDEX] += 1 + INDEX; }",
        'kernel = "count"\nargs = ["out u32 y[64]"]\nblock = 64\ngrid = 1',
    )
    assert "declare it 'inout'" in tuner.result(status=1)["measurements"][0]["reason"]
