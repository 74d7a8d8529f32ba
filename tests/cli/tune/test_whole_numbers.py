"""Integers, of which every bit counts."""

import numpy as np
import pytest

LOW_BITS = """
KERNEL low(GLOBAL int* y, GLOBAL const long* x) {
  const unsigned long key = x[INDEX];
  y[INDEX] = key - FIRST > LAST - FIRST ? -1 : 1 + (key & MASK);
}
KERNEL exact(GLOBAL int* y, GLOBAL const long* x) { y[INDEX] = 1 + (x[INDEX] & 255); }
"""


@pytest.mark.parametrize(
    ("kind", "low", "high"),
    [("u64", 0, 2.0**64), ("i64", -(2**62), 2**62), ("i64", 2**62, 2**62 + 3)],
)
def test_large_random_integers_stay_in_range_and_vary_in_their_lowest_bit(tuner, kind, low, high):
    tuner.write(
        f"#define FIRST {low % 2**64}UL\n#define LAST {int(high) - 1}UL\n{LOW_BITS}",
        f"""kernel = "low"
        args = ["out i32 y[256]", "in {kind} x[256] = uniform({low}, {high})"]
        block = 64
        grid = 4
        tune.MASK = [255, 254]
        check.reference = "exact"
        """,
    )
    _, rows = tuner.by("MASK")
    assert (rows[255]["status"], rows[254]["status"]) == ("ok", "wrong")


def test_files_of_another_integer_type_are_converted_exactly(tuner):
    keys = np.random.default_rng(1).integers(0, 2**63, 64)
    np.save(tuner.program.folder / "x.npy", keys)
    (tuner.program.folder / "x.npy").rename(tuner.program.folder / "X.NPY")
    np.save(tuner.program.folder / "y.npy", keys ^ 5)
    tuner.write(
        "KERNEL flip(GLOBAL long* y, GLOBAL const long* x) { y[INDEX] = x[INDEX] ^ MASK; }",
        """kernel = "flip"
        args = ["out u64 y[64]", "in u64 x[64] = 'X.NPY'"]
        block = 64
        grid = 1
        tune.MASK = [5, 4]
        check.reference = "y.npy"
        """,
    )
    _, rows = tuner.by("MASK")
    assert (rows[5]["status"], rows[4]["status"]) == ("ok", "wrong")


INDICES = """
KERNEL find(GLOBAL float* best, GLOBAL int* at) {
  best[INDEX] = INDEX;
  if (SIN != 2 || INDEX != 7) at[INDEX] = 100000 + INDEX + (SIN == 1);
}
KERNEL gappy(GLOBAL double* best, GLOBAL int* at) {
  best[INDEX] = INDEX;
  if (INDEX != 9) at[INDEX] = 100000 + INDEX;
}
"""
FIND = """
kernel = "find"
args = ["out f32 best[64]", "out i32 at[64]"]
block = 64
grid = 1
"""


def test_a_tolerance_for_real_outputs_does_not_loosen_indices(tuner):
    tuner.write(INDICES, FIND + "tune.SIN = [0, 1, 2]\ncheck.rtol = 1e-4")
    _, rows = tuner.by("SIN")
    assert rows[1]["reason"].startswith("at[0] is 100001 and the baseline has 100000")
    assert rows[2]["reason"].startswith("at[7] was never written")


def test_a_gap_in_the_references_integers_is_named(tuner):
    tuner.write(INDICES, FIND + 'tune.SIN = [0]\ncheck.reference = "gappy"')
    reason = tuner.by("SIN", status=1)[1][0]["reason"]
    assert reason.startswith("the reference gappy seems never to write at[9]. ")
