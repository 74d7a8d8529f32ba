"""What a later tuning run does to a saved winner."""

import numpy as np
import pytest

WAIT = """
KERNEL wait(GLOBAL float* y, GLOBAL const float* x) {
  unsigned state = (unsigned)(x[1] * 1000);
  for (int step = 0; step < STEPS; ++step) state = state * state + 12345;
  y[0] = state == 7 ? 0 : x[0];
}
"""
PROBLEM = """
kernel = "wait"
args = ["out f32 y[1]", "in f32 x[2] = 'x.npy'"]
block = 1
grid = 1
tune.STEPS = [2000000, 0]
check.reference = "y.npy"
"""


def write_problem(tuner, answer):
    tuner.write(WAIT, PROBLEM)
    np.save(tuner.program.folder / "x.npy", [1.5, 1.25])
    np.save(tuner.program.folder / "y.npy", [answer])


def test_a_small_budget_does_not_displace_a_better_winner(tuner):
    write_problem(tuner, 1.5)
    assert tuner("--flags").stdout == "-DSTEPS=0\n"
    assert "the saved winner stays" in tuner("--budget", 1).stderr
    assert tuner("--only", "STEPS=2000000").returncode == 0
    assert tuner("--flags").stdout == "-DSTEPS=0\n"
    assert tuner("--flags", "--budget", 1, "--fresh").stdout == "-DSTEPS=2000000\n"


@pytest.mark.parametrize("only", [[], ["--only", "STEPS=0"]])
def test_a_winner_that_turns_out_wrong_is_removed(tuner, only):
    write_problem(tuner, 1.5)
    assert tuner("--winners", "w.json").returncode == 0
    assert len(tuner.read("w.json")["winners"]) == 1
    write_problem(tuner, 2.5)
    assert "STEPS=0, is no longer right" in tuner("--winners", "w.json", *only).stderr
    assert tuner.read("w.json")["winners"] == []
