"""Mistakes in a problem that show only once it is compiled or run."""

import numpy as np

FILL = "KERNEL fill(GLOBAL float* y) { y[INDEX] = N - INDEX; }"
PROBLEM = """kernel = "fill"
args = ["out f32 y[N // 16, 16]"]
block = 16
grid = "N // 16"
"""


def test_a_size_that_the_source_needs_gets_advice_that_works(tuner):
    tuner.write(FILL, PROBLEM + "size.N = 64")
    reason = tuner.result(status=1)["measurements"][0]["reason"]
    assert reason.endswith("move it to [tune], as N = [64]")
    tuner.write(FILL, PROBLEM + 'tune.N = [64]\ncheck = { max_ulp = "sqrt(N)", scale = "rms / N" }')
    assert tuner().returncode == 0
    tuner.write(FILL, PROBLEM + 'tune = { N = [64], B = [1, 2] }\ncheck.max_ulp = "B"')
    assert "cannot depend on B" in tuner().stderr


def test_a_refused_flag_and_a_missing_folder_get_their_lines(tuner):
    tuner.write(FILL, PROBLEM + 'tune.N = [64]\nflags = ["-no-such"]\ninclude = ["gone"]')
    done = tuner()
    assert done.returncode == 2
    assert "problem.toml:8: there is no folder 'gone'" in done.stderr
    assert "problem.toml:7: " in done.stderr
    assert "-no-such" in done.stderr


def test_a_transposed_file_is_not_blamed_on_the_kernel(tuner):
    tuner.write(FILL, PROBLEM + 'tune.N = [64]\ncheck.reference = "y.npy"')
    answer = (64.0 - np.arange(64)).reshape(4, 16)
    np.save(tuner.program.folder / "y.npy", answer.T.copy())
    done = tuner()
    assert done.returncode == 2
    assert "has the shape [16, 4], and the array [4, 16]" in done.stderr
    for fitting in (answer, answer.ravel()):
        np.save(tuner.program.folder / "y.npy", fitting)
        assert tuner().returncode == 0


def test_a_file_may_hold_complex_numbers_as_pairs(tuner):
    complex_rows = PROBLEM.replace("f32 y[N // 16, 16]", "c32 y[4, 8]")
    tuner.write(FILL, complex_rows + 'tune.N = [64]\ncheck.reference = "y.npy"')
    np.save(tuner.program.folder / "y.npy", (64.0 - np.arange(64)).reshape(4, 16))
    assert tuner().returncode == 0
