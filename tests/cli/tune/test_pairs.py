"""Pairs of kernels that agree on the problem's own data, of which one is wrong on other data.

WAY=0 is the plain kernel, WAY=1 is right in another way, and WAY=2 is wrong.
"""

from dataclasses import dataclass
from typing import Any

import pytest

C_TYPES = {"f32": "float", "i32": "int", "u8": "unsigned char"}
ROW = "x += i * cols;"
EACH = "for (int c = 0; c < cols; ++c)"
BACKWARDS = "for (int k = 0, c; c = WAY == 1 ? cols - 1 - k : k, k < cols; ++k)"
SECOND_LARGEST = f"""{ROW} real a = -INFINITY, b = a;
    {BACKWARDS} {{
      if (x[c] > a) b = a, a = x[c];
      else if (x[c] > b && (WAY != 2 || x[c] < a)) b = x[c];
    }}
    y[i] = b;"""


@dataclass
class Pair:
    trial: str  # that must refuse WAY=2
    body: str  # sets y[i], in the type `real`
    output: str = "out f32 y[rows]"
    inputs: tuple[str, ...] = ("in f32 x[rows, cols]",)
    rows: int = 256
    needs_reference: bool = False


def elementwise(trial: str, body: str, *inputs: str, output: str = "out f32 y[rows]") -> Pair:
    return Pair(trial, body, output, inputs or ("in f32 x[rows]",), rows=4096)


PAIRS = {
    "a maximum that starts at zero": Pair(
        "other data",
        f"{ROW} real m = WAY == 2 ? 0 : x[0]; {BACKWARDS} m = x[c] > m ? x[c] : m; y[i] = m;",
    ),
    "a variance in one pass": Pair(
        "other data",
        f"""{ROW} real s = 0, q = 0, v = 0;
        {BACKWARDS} s += x[c], q += (real)x[c] * x[c];
        s /= cols;
        {EACH} v += (x[c] - s) * (x[c] - s);
        y[i] = WAY == 2 ? q / cols - s * s : v / cols;""",
    ),
    "a norm without its epsilon": Pair(
        "other data",
        f"""{ROW} real q = 0; {BACKWARDS} q += (real)x[c] * x[c];
        y[i] = x[0] / sqrt(q / cols + (WAY == 2 ? 0 : 1e-6f));""",
    ),
    "a clamp without its top": elementwise(
        "other data",
        """const real v = x[i] > 0 ? x[i] : 0;
        y[i] = WAY == 2 ? v : WAY == 1 ? fmin(v, (real)6) : v < 6 ? v : 6;""",
    ),
    "a sum of bytes in 16 bits": Pair(
        "other data",
        f"{ROW} int s = 0; {BACKWARDS} s += 2 * x[c]; y[i] = WAY == 2 ? (short)s : s;",
        "out i32 y[rows]",
        ("in u8 x[rows, cols]",),
    ),
    "a shift for a signed division": elementwise(
        "other data",
        "y[i] = WAY == 0 ? x[i] / 4 : (x[i] + (WAY == 1 && x[i] < 0 ? 3 : 0)) >> 2;",
        "in i32 x[rows]",
        output="out i32 y[rows]",
    ),
    "a series for a sine": elementwise(
        "other data",
        """const real v = x[i], w = v * v;
        y[i] = WAY == 2 ? v * (1 - w / 6 * (1 - w / 20 * (1 - w / 42 * (1 - w / 72))))
             : WAY == 1 ? 2 * sin(v / 2) * cos(v / 2) : sin(v);""",
    ),
    "a SiLU that overflows, beside one by tanh": elementwise(
        "other data",
        """const real v = x[i];
        y[i] = WAY == 2 ? v * exp(v) / (1 + exp(v))
             : WAY == 1 ? v * (0.5f + 0.5f * tanh(v / 2)) : v / (1 + exp(-v));""",
    ),
    "a sine clamped to one turn, beside one in half turns": elementwise(
        "other data",
        """const real v = x[i];
        y[i] = WAY == 1 ? sinpi(v * 0.318309886f) : sin(WAY == 2 ? fmin(v, (real)3.1416f) : v);""",
    ),
    "a sum in fixed point": Pair(
        "other data",
        f"""{ROW} real s = 0; long whole = 0;
        {BACKWARDS} s += x[c], whole += (long)rint(x[c] * 1048576.0f);
        y[i] = WAY == 2 ? whole / (real)1048576 : s;""",
        needs_reference=True,
    ),
    "an entropy that is NaN at zero": elementwise(
        "other data",
        """const real v = fabs((real)x[i]);
        y[i] = WAY != 2 && v == 0 ? 0 : WAY == 1 ? v * log2(v) * 0.69314718f : v * log(v);""",
    ),
    "weights taken for ones": elementwise(
        "other data",
        "y[i] = WAY == 2 ? x[i] + 1 : WAY == 1 ? w[i] * x[i] + w[i] : w[i] * ((real)x[i] + 1);",
        "in f32 x[rows]",
        "in f32 w[rows] = 1",
    ),
    "a scalar taken for one": elementwise(
        "other data",
        "y[i] = WAY == 2 ? x[i] : WAY == 1 ? x[i] / (1 / gain) : (real)gain * x[i];",
        "in f32 x[rows]",
        "f32 gain = 1",
    ),
    "an update that overwrites": elementwise(
        "other data",
        "y[i] = WAY == 2 ? 2 * x[i] : WAY == 1 ? y[i] + x[i] + x[i] : y[i] + 2 * x[i];",
        output="inout f32 y[rows] = 0",
    ),
    "a sum that saturates at the top of its range": Pair(
        "other data",
        f"{ROW} int s = 0; {BACKWARDS} s += x[c]; y[i] = WAY == 2 && s > 65535 ? 65535 : s;",
        "out i32 y[rows]",
        ("in i32 x[rows, cols] = uniform(0, 400)",),
    ),
    "a second largest that skips equals": Pair("other data", SECOND_LARGEST),
    "a second largest that skips equals, in a stated range": Pair(
        "other data", SECOND_LARGEST, inputs=("in f32 x[rows, cols] = uniform(0, 1)",)
    ),
    "a sum that stops at a zero": Pair(
        "other data",
        f"""{ROW} real s = 0;
        {BACKWARDS} {{ if (WAY == 2 && x[c] == 0) break; s += x[c]; }}
        y[i] = s;""",
    ),
    "a softplus without its straight part": elementwise(
        "other data",
        """const real v = x[i];
        y[i] = WAY == 1 ? fmax(v, (real)0) + log1p(exp(-fabs(v)))
             : WAY == 0 && v > 20 ? v : log1p(exp(v));""",
    ),
    "a quantiser that wraps": elementwise(
        "other data",
        """const float v = rint(x[i] * 64);
        y[i] = WAY == 2 ? (signed char)(int)v
             : WAY == 1 ? (v > 127 ? 127 : v < -128 ? -128 : v)
             : fmax(fmin(v, 127.0f), -128.0f);""",
        output="out i32 y[rows]",
    ),
    "a midpoint that overflows": elementwise(
        "other data",
        """y[i] = WAY == 0 ? (int)(((long)x[i] + w[i]) >> 1)
             : WAY == 1 ? (x[i] & w[i]) + ((x[i] ^ w[i]) >> 1)
             : (int)((unsigned)x[i] + (unsigned)w[i]) >> 1;""",
        "in i32 x[rows]",
        "in i32 w[rows]",
        output="out i32 y[rows]",
    ),
    "a mask that subtracts ten thousand": Pair(
        "other data",
        f"""{ROW} real m = -INFINITY;
        {BACKWARDS} m = fmax(m, c <= i ? (real)x[c] : WAY == 2 ? x[c] - 1e4f : m);
        y[i] = m;""",
    ),
    "integers compared as floats": Pair(
        "other data",
        f"""{ROW} int m = x[0];
        {BACKWARDS} m = WAY == 2 ? (int)fmax((float)m, (float)x[c]) : x[c] > m ? x[c] : m;
        y[i] = m;""",
        "out i32 y[rows]",
        ("in i32 x[rows, cols]",),
    ),
    "a wrap-around by a bit mask": Pair(
        "other sizes",
        f"""{ROW} real s = 0;
        {BACKWARDS} s += (real)x[c] * x[WAY == 2 ? (c + 1) & (cols - 1) : (c + 1) % cols];
        y[i] = s;""",
    ),
    "rows that start at a multiple of four": Pair(
        "other sizes",
        f"""x += WAY == 2 ? i * cols / 4 * 4 : i * cols;
        real s = 0; {BACKWARDS} s += x[c]; y[i] = s;""",
    ),
    "an offset in 16 bits": Pair(
        "other sizes",
        f"""real s = 0;
        {BACKWARDS} s += x[WAY == 2 ? (unsigned short)(i * cols + c) : i * cols + c];
        y[i] = s;""",
    ),
    "rows and columns mixed up": Pair(
        "other sizes",
        f"real s = 0; {BACKWARDS} s += x[i * (WAY == 2 ? rows : cols) + c]; y[i] = s;",
    ),
    "a mean that knows its length": Pair(
        "other sizes",
        f"{ROW} real s = 0; {BACKWARDS} s += x[c]; y[i] = s / (WAY == 2 ? 256 : cols);",
    ),
    "a row that must fit a buffer": Pair(
        "other sizes",
        f"{ROW} real s = 0; {BACKWARDS} s += WAY == 2 && c >= 256 ? 0 : x[c]; y[i] = s;",
    ),
}

# WAY=2 differs only in how it breaks ties, or on numbers beyond the trials' 1e10. That is no fault.
CONVENTIONS = {
    "an argmax that takes the last of equals": Pair(
        "",
        f"""{ROW} int at = 0;
        {EACH} at = (WAY == 0 ? x[c] > x[at] : x[c] >= x[at]) ? c : at;
        y[i] = at;""",
        "out i32 y[rows]",
    ),
    "a gradient that passes at zero": elementwise(
        "",
        "y[i] = (WAY == 2 ? x[i] >= 0 : x[i] > 0) ? g[i] : 0;",
        "in f32 x[rows]",
        "in f32 g[rows]",
    ),
    "halves rounded away from zero": elementwise(
        "",
        """const float v = x[i] * 4;
        y[i] = WAY == 2 ? round(v) : rint(v);""",
    ),
    "a modulus whose squares leave the range": elementwise(
        "",
        """const real a = fabs((real)x[i]), b = fabs((real)w[i]);
        y[i] = WAY == 2 ? sqrt(a * a + b * b) : hypot(a, b);""",
        "in f32 x[rows]",
        "in f32 w[rows]",
    ),
    "a pooling gradient that goes to another of equals": elementwise(
        "",
        """int at = i / 9 * 9;
        for (int c = at; c < i / 9 * 9 + 9 && c < rows; ++c)
          at = (WAY == 0 ? x[c] > x[at] : x[c] >= x[at]) ? c : at;
        y[i] = at == i ? g[i / 9] : 0;""",
        "in f32 x[rows]",
        "in f32 g[rows]",
    ),
    "ranks from a sort that is not stable": elementwise(
        "",
        """int rank = 0;
        for (int c = i / 9 * 9; c < i / 9 * 9 + 9 && c < rows; ++c)
          rank += x[c] < x[i] || (x[c] == x[i] && (WAY == 0 ? c < i : c * 5 % 9 < i * 5 % 9));
        y[i] = rank;""",
        output="out i32 y[rows]",
    ),
}


def parameter(argument: str, wide: bool) -> str:
    *role, kind, name = argument.split("=")[0].split("[")[0].split()
    spelled = "double" if wide and kind == "f32" else C_TYPES[kind]
    return f"GLOBAL {spelled}* {name}" if role else f"{spelled} {name}"


def write_pair(tuner: Any, pair: Pair, reference: bool) -> None:
    arguments = [pair.output, *pair.inputs, "i32 rows", "i32 cols"]

    def kernel(name: str, real: str, body: str) -> str:
        wide = [real == "double" and one == pair.output for one in arguments]
        return f"""KERNEL {name}({", ".join(map(parameter, arguments, wide))}) {{
          typedef {real} real;
          const int i = INDEX;
          if (i >= rows) return;
          {body}
        }}"""

    tuner.write(
        kernel("k", "float", pair.body) + kernel("exact", "double", pair.body.replace("WAY", "0")),
        f"""kernel = "k"
        args = {arguments}
        block = 64
        grid = "ceil_div(rows, 64)"
        where = "cols > 100"
        size = {{ rows = {pair.rows}, cols = 256 }}
        tune.WAY = [0, 1, 2]
        {'check.reference = "exact"' if reference else ""}""",
    )


@pytest.mark.parametrize("name", PAIRS)
def test_the_wrong_kernel_is_refused_and_its_twin_accepted(tuner: Any, name: str) -> None:
    reasons = []
    for reference in (True, False):
        write_pair(tuner, PAIRS[name], reference)
        assert tuner.result("--only", "WAY=1")["verdict"] == "pass"
        if reference or not PAIRS[name].needs_reference:
            reasons += [tuner.result("--only", "WAY=2", status=1)["measurements"][0]["reason"]]
    assert all(f"Trial: {PAIRS[name].trial}" in one for one in reasons), reasons


@pytest.mark.parametrize("reference", [True, False], ids=["reference", "baseline"])
@pytest.mark.parametrize("name", CONVENTIONS)
def test_another_convention_is_accepted(tuner: Any, name: str, reference: bool) -> None:
    write_pair(tuner, CONVENTIONS[name], reference)
    assert tuner.result("--only", "WAY=2")["verdict"] == "pass"
