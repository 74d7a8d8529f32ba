"""Problem files, which need neither a device nor a source to be listed or refused."""

import json
import os
import tomllib
from pathlib import Path

import pytest


def changed_power(gpudyno, examples, old, new):
    text = (examples / "power.toml").read_text()
    assert old in text
    (gpudyno.folder / "power.toml").write_text(text.replace(old, new))
    return text[: text.index(old)].count("\n") + 1


def test_the_list_starts_with_the_count_however_the_file_was_saved(gpudyno, examples):
    text = (examples / "matrix_product.toml").read_text()
    (gpudyno.folder / "saved.toml").write_text("\ufeff" + text, newline="\r\n")
    lines = gpudyno("tune", "saved.toml", "--list").stdout.splitlines()
    assert lines[:2] == ["33 valid configurations of 36", "SIDE=16,EACH=1,DEPTH=16"]
    assert len(lines) == 34


def test_a_single_configuration_is_listed_in_the_singular(gpudyno):
    (gpudyno.folder / "one.toml").write_text(
        'source = "k.cu"\nkernel = "k"\nargs = ["out f32 y[8]"]\nblock = "B"\ngrid = 1\n'
        "[tune]\nB = [8]"
    )
    assert gpudyno("tune", "one.toml", "--list").stdout == "1 valid configuration of 1\nB=8\n"


@pytest.mark.parametrize(
    ("old", "new", "fix"),
    [
        ("flops ", "flop ", "did you mean 'flops'?"),
        ("BLOCK * ITEMS)", "BLOCK * ITEM)", "did you mean 'ITEMS'?"),
        ("out f32", "out float", "did you mean 'f32'?"),
        ("out f32", "f32", "write an array as"),
        ('"2**26"', "2**26", "go in quotes"),
        ('"2**26"', '"2^26"', "2**26"),
        ('"2**26"', '"4 * 2^10"', "2**26"),
        ('"2**26"', '"2**64"', "overflow"),
        ("BLOCK * ITEMS)", "BLOCK - 32)", "BLOCK=32: division by zero"),
        ('"3 * n"', '"n > 0 && n < 9"', "write 'and'"),
        ('"3 * n"', '"' + "(" * 3000 + "n" + ")" * 3000 + '"', "nested over"),
        ("[tune]", "[tune]\n" + "".join(f'P{i} = "range(99)"\n' for i in range(5)), "too large"),
    ],
    ids=lambda value: value[:20],
)
def test_a_mistake_gives_file_line_and_fix(gpudyno, examples, old, new, fix):
    line = changed_power(gpudyno, examples, old, new)
    done = gpudyno("tune", "power.toml", "--list")
    assert (done.returncode, done.stdout) == (2, "")
    assert f"power.toml:{line}: " in done.stderr
    assert fix in done.stderr


@pytest.mark.parametrize(
    "line", ['flops = "3 * n"', 'where = ["n > 1"]', 'flags = ["-O3"]', 'bytes = "n"']
)
def test_a_key_below_size_is_not_taken_for_a_size(gpudyno, examples, line):
    number = changed_power(gpudyno, examples, "[tune]", f"{line}\n[tune]")
    done = gpudyno("tune", "power.toml", "--list")
    assert done.returncode == 2
    assert f"power.toml:{number}: '{line[:5]}' belongs above the first [table]" in done.stderr


def test_a_caret_in_a_size_is_not_taken_for_a_power(gpudyno, examples):
    done = gpudyno("tune", examples / "power.toml", "--list", "--size", "n=2^20")
    assert (done.returncode, "--size: ^ is exclusive or" in done.stderr) == (2, True)


def test_a_start_takes_only_undefined_names_for_parameters(gpudyno):
    (gpudyno.folder / "own.h").write_text("#define GAIN 2\ntypedef double real;")
    (gpudyno.folder / "k.cl").write_text("""
        #include "own.h"
        enum { LEFT, RADIUS };
        __kernel void k(__global real* y, int n) {
          y[get_global_id(0)] = MUL(GAIN, RADIUS) + MAXFLOAT * UNROLL;
        }""")
    gpudyno("tune", "--init", "k.cl")
    problem = tomllib.loads((gpudyno.folder / "k.toml").read_text())
    assert (list(problem["tune"]), problem["args"][0]) == (["BLOCK", "UNROLL"], "out f64 y[n]")


@pytest.mark.parametrize("default", [2, "2", 2.0, [2]])
def test_a_t1_default_is_the_baseline_however_it_is_spelled(gpudyno, default):
    parameter = {"Name": "A", "Type": "float", "Values": "[3.0, 2.0]", "Default": default}
    kernel = {"Language": "CUDA", "KernelName": "k", "KernelFile": "k.cu"}
    problem = {
        "ConfigurationSpace": {"TuningParameters": [parameter]},
        "KernelSpecification": kernel | {"LocalSize": {"X": "1"}, "GlobalSize": {"X": "1"}},
    }
    (gpudyno.folder / "saved.t1").write_text("\ufeff" + json.dumps(problem))
    assert gpudyno("tune", "saved.t1", "--list").stdout.splitlines()[1:] == ["A=2.0", "A=3.0"]


def test_a_tiled_kernel_starts_with_square_blocks(gpudyno):
    (gpudyno.folder / "flip.cu").write_text("""
        #ifndef TILE
        #define TILE 16
        #endif
        #define PAD 1
        __global__ void flip(float* to, const float* from, int width, int height) {
          __shared__ float tile[TILE][TILE + PAD];
          int x = blockIdx.x * TILE + threadIdx.x, y = blockIdx.y * TILE + threadIdx.y;
          tile[threadIdx.y][threadIdx.x] = from[y * width + x];
          to[x * height + y] = tile[threadIdx.y][threadIdx.x];
        }""")
    assert gpudyno("tune", "--init", "flip.cu").returncode == 0
    text = (gpudyno.folder / "flip.toml").read_text()
    assert 'block = ["TILE", "TILE"]' in text
    assert 'grid = ["ceil_div(width, TILE)", "ceil_div(height, TILE)"]' in text
    assert "# To tune PAD, put its #define under #ifndef PAD" in text
    listed = gpudyno("tune", "flip.toml", "--list").stdout.splitlines()
    assert listed[1:] == ["TILE=16", "TILE=4", "TILE=8", "TILE=32"]


@pytest.mark.parametrize(("row", "column", "across", "down"), ["yxNM", "xyMN"])
def test_a_matrix_product_starts_with_its_shapes(gpudyno, row, column, across, down):
    (gpudyno.folder / "product.cu").write_text(f"""
        __global__ void product(float* C, const float* A, const float* B, int M, int N, int K) {{
          int row = blockIdx.{row} * blockDim.{row} + threadIdx.{row};
          int column = blockIdx.{column} * blockDim.{column} + threadIdx.{column};
          if (row >= M || column >= N) return;
          float sum = 0;
          for (int k = 0; k < K; ++k) sum += A[row * K + k] * B[k * N + column];
          C[row * N + column] = sum;
        }}""")
    gpudyno("tune", "--init", "product.cu")
    problem = tomllib.loads((gpudyno.folder / "product.toml").read_text())
    assert problem["args"][:3] == ["out f32 C[M * N]", "in f32 A[M * K]", "in f32 B[K * N]"]
    assert problem["grid"] == [f"ceil_div({across}, BLOCK)", f"ceil_div({down}, BLOCK)"]
    assert problem["flops"] == f"2 * {across} * {down} * K"
    assert gpudyno("tune", "product.toml", "--list").returncode == 0


def test_a_template_parameter_may_be_the_blocks_side(gpudyno, examples):
    (gpudyno.folder / "product.cu").write_text((examples / "matrix_product.cu").read_text())
    gpudyno("tune", "--init", "product.cu")
    assert 'block = ["SIDE", "SIDE"]' in (gpudyno.folder / "product.toml").read_text()


def test_one_size_and_two_dimensions_make_square_arrays(gpudyno):
    (gpudyno.folder / "flip.cl").write_text("""
        __kernel void flip(__global float* to, __global const float* from, int n) {
          int x = get_global_id(0), y = get_global_id(1);
          to[x * n + y] = from[y * n + x];
        }""")
    gpudyno("tune", "--init", "flip.cl")
    problem = tomllib.loads((gpudyno.folder / "flip.toml").read_text())
    assert (problem["args"][0], problem["size"]) == ("out f32 to[n * n]", {"n": 1024})
    assert problem["block"] == ["BLOCK", "BLOCK"]


def test_three_dimensions_make_a_volume(gpudyno):
    (gpudyno.folder / "fill.cl").write_text("""
        __kernel void fill(__global float* to, int nx, int ny, int nz) {
          int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
          if (x < nx && y < ny && z < nz) to[(z * ny + y) * nx + x] = x + y + z;
        }""")
    gpudyno("tune", "--init", "fill.cl")
    problem = tomllib.loads((gpudyno.folder / "fill.toml").read_text())
    assert problem["args"][0] == "out f32 to[nx * ny * nz]"
    assert problem["grid"] == ["ceil_div(nx, BLOCK)", "ceil_div(ny, BLOCK)", "nz"]
    assert problem["size"] == {"nx": 256, "ny": 256, "nz": 256}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--budget", "soon"], "not a budget"),
        (["--only", "BLOCK=3"], "the values of BLOCK are"),
        (["--size", "m=3"], "[size] has no 'm'"),
        (["--device", "cpu"], "cannot run CUDA source"),
        (["--t4", "no/such/folder"], "cannot write"),
        (["--t4", "same", "--json", "same"], "two outputs"),
    ],
)
def test_bad_usage_is_refused_before_any_work(gpudyno, examples, arguments, message):
    done = gpudyno("tune", examples / "power.toml", *arguments)
    assert done.returncode == 2
    assert message in done.stderr


@pytest.mark.parametrize(
    ("name", "first_line"),
    [
        ("CoulombSum2dScript", "14784 valid configurations of 16128"),
        ("ClTuneGemm", "5788 valid configurations of 26244"),
        ("convolution_milo", "4362 valid configurations of 10240"),
        ("hotspot_milo", "82984 valid configurations of 4440000"),
    ],
)
def test_public_t1_problems_give_their_counts(gpudyno, name, first_line):
    if "GPUDYNO_TEST_DATA" not in os.environ:
        pytest.skip("GPUDYNO_TEST_DATA does not name the folder of public data")
    file = Path(os.environ["GPUDYNO_TEST_DATA"]).resolve() / f"tuning/{name}.json"
    assert gpudyno("tune", file, "--list").stdout.partition("\n")[0] == first_line
