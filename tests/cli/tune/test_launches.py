"""Several launches, scratch, arrays that follow a parameter, and sums in 16 bits."""

import pytest

STAGES = """
KERNEL partial(GLOBAL float* parts, GLOBAL const float* x, int n) {
  float sum = 0;
  for (int i = INDEX; i < n; i += GROUPS) sum += x[i];
  if (FLAW != 1 || INDEX > 0) parts[INDEX] = sum;
  if (FLAW == 2) parts[GROUPS] = sum;
}
KERNEL finish(GLOBAL float* total, GLOBAL const float* parts, int count) {
  float sum = 0;
  for (int i = FLAW == 3; i < count; ++i) sum += parts[i];
  *total = sum;
}
KERNEL exact(GLOBAL double* total, GLOBAL const float* x, int n) {
  double sum = 0;
  for (int i = 0; i < n; ++i) sum += x[i];
  *total = sum;
}
KERNEL exact_parts(GLOBAL double* parts, GLOBAL const float* x, int n) {
  double sum = 0;
  for (int i = INDEX; i < n; i += GROUPS) sum += x[i];
  parts[INDEX] = sum;
}
"""
SPACE = """
size.n = 4096
tune = { GROUPS = [64, 2, 8], FLAW = [0, 1, 2, 3] }
"""
TWO = f"""args = ["out f32 total[1]", "scratch f32 parts[GROUPS]", "in f32 x[n]", "i32 n"]
{SPACE}
[[launch]]
kernel = "partial"
args = ["parts", "x", "n"]
block = 1
grid = "GROUPS"

[[launch]]
kernel = "finish"
args = ["total", "parts", "i32 count = GROUPS"]
block = 1
grid = 1
"""


def reasons_by_flaw(result):
    found = {}
    for one in result["measurements"]:
        found.setdefault(one["params"]["FLAW"], []).append(one.get("reason"))
    return found


@pytest.mark.parametrize("check", ["", '[check]\nreference = "exact"'])
def test_only_the_last_output_of_two_launches_is_checked(tuner, check):
    tuner.write(STAGES, TWO + check)
    result = tuner.result()
    found = reasons_by_flaw(result)
    assert found[0] == [None] * 3
    assert all("total[0]" in reason for reason in found[1] + found[3])
    assert all("outside its scratch array parts" in reason for reason in found[2])
    assert result["measurements"][0]["bytes"] == 4 * 4097


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('["parts", "x"', '["part", "x"', "did you mean 'parts'"),
        ('"i32 count', '"f32 count', "do not fit finish"),
        ('"finish"', '"finnish"', "has no 'finnish'"),
        ("grid = 1\n", "", "this launch has no 'grid'"),
        ("size.n", "block = 1\nsize.n", "belongs in each [[launch]]"),
        ("parts[GROUPS]", "parts[GROUPS] = normal", "scratch starts as poison"),
        ("scratch f32", "out f32", "if it is 'scratch'"),
    ],
)
def test_mistakes_in_launches_are_named(tuner, old, new, cause):
    tuner.write(STAGES, TWO.replace(old, new))
    done = tuner()
    assert (done.returncode, cause in done.stderr) == (2, True), done.stderr


def test_with_a_reference_an_output_may_follow_a_parameter(tuner):
    tuner.write(
        STAGES,
        f"""kernel = "partial"
        args = ["out f32 parts[GROUPS]", "in f32 x[n]", "i32 n"]
        block = 1
        grid = "GROUPS"
        check.reference = "exact_parts"
        {SPACE.replace("2, 3]", "2]")}""",
    )
    found = reasons_by_flaw(tuner.result())
    assert found[0] == [None] * 3
    assert all("never written" in reason for reason in found[1])
    assert all("past the end of parts" in reason for reason in found[2])


BF16 = """
#ifdef __OPENCL_VERSION__
#define DEVICE
#else
#define DEVICE __device__
#define as_float __uint_as_float
#define as_uint __float_as_uint
#endif
typedef unsigned short bits;
DEVICE float widen(bits x) { return as_float((unsigned)x << 16); }
DEVICE bits narrow(float x) { return (as_uint(x) + 0x7fff + (as_uint(x) >> 16 & 1)) >> 16; }

KERNEL product(GLOBAL bits* c, GLOBAL const bits* a, GLOBAL const bits* b, int k) {
  float sum = 0;
  for (int i = FLAW == 1; i < k; ++i) {
    sum += widen(a[INDEX / 32 * k + i]) * widen(b[i * 32 + INDEX % 32]);
    if (NARROW) sum = widen(narrow(sum));
  }
  c[INDEX] = narrow(FLAW == 2 ? 1.1f * sum : sum);
}
KERNEL squares(GLOBAL bits* c, GLOBAL const bits* a, GLOBAL const bits* b, int k) {
  const float x = widen(a[INDEX]), y = widen(b[INDEX]);
  c[INDEX] = narrow(x * y * (FLAW ? 0.8f + 0.2f * fabs(x) : 1));
}
"""
IN_BF16 = """args = ["out bf16 c[32 * 32]", "in bf16 a[32 * k]", "in bf16 b[k * 32]", "i32 k"]
block = 32
grid = 32
"""
EXACT = """[check]
reference = "exact"
code = '''
KERNEL exact(GLOBAL double* c, GLOBAL const bits* a, GLOBAL const bits* b, int k) {
  double sum = 0;
  for (int i = 0; i < k; ++i)
    sum += (double)widen(a[INDEX / 32 * k + i]) * widen(b[i * 32 + INDEX % 32]);
  c[INDEX] = sum;
}'''"""


def test_sums_in_bf16_meet_the_default_and_small_mistakes_do_not(tuner):
    space = "size.k = 512\ntune = { NARROW = [1, 0], FLAW = [0, 1, 2] }\n"
    tuner.write(BF16, f'kernel = "product"\n{IN_BF16}{space}{EXACT}')
    result = tuner.result()
    found = reasons_by_flaw(result)
    assert found[0] == [None, None]
    assert all(found[1] + found[2])
    assert result["measurements"][0]["error"]["max_ulp"] > 8
    stated = EXACT.replace("[check]", '[check]\nmax_ulp = 4\nscale = "rms"')
    tuner.write(BF16, f'kernel = "product"\n{IN_BF16}{space}{stated}')
    assert tuner("--only", "NARROW=1").returncode == 1


def test_work_without_sums_gets_no_such_room(tuner):
    space = "size.k = 32\ntune = { NARROW = [0], FLAW = [0, 1] }\n"
    tuner.write(BF16, f'kernel = "squares"\n{IN_BF16}{space}')
    assert "where 4" in reasons_by_flaw(tuner.result())[1][0]
