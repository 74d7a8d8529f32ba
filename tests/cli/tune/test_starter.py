"""What `tune --init` guesses from a kernel's source."""

import re
import shutil
import tomllib
from pathlib import Path

import pytest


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


@pytest.mark.parametrize("sizes", [("nx", "ny", "nz"), ("nz", "ny", "nx"), ("ny", "nz", "nx")])
def test_three_dimensions_make_a_volume(gpudyno, sizes):
    (gpudyno.folder / "fill.cl").write_text(f"""
        __kernel void fill(__global float* to, int {", int ".join(sizes)}) {{
          int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
          if (x < nx && y < ny && z < nz) to[(z * ny + y) * nx + x] = x + y + z;
        }}""")
    gpudyno("tune", "--init", "fill.cl")
    problem = tomllib.loads((gpudyno.folder / "fill.toml").read_text())
    assert problem["args"][0] == f"out f32 to[{' * '.join(sizes)}]"
    assert problem["grid"] == ["ceil_div(nx, BLOCK)", "ceil_div(ny, BLOCK)", "nz"]
    assert problem["size"] == {"nx": 256, "ny": 256, "nz": 256}


def test_a_block_takes_twin_macros_and_a_transposition_keeps_its_axes(gpudyno):
    (gpudyno.folder / "flip.cl").write_text("""
        __kernel void flip(__global float* to, __global const float* from, int width, int height) {
          int x = get_group_id(0) * BLOCK_X + get_local_id(0);
          int y = get_group_id(1) * BLOCK_Y + get_local_id(1);
          const float value = x < width && y < height ? from[y * width + x] : 0;
          x = get_global_id(1), y = get_global_id(0);
          if (x < height && y < width) to[y * height + x] = value;
        }""")
    gpudyno("tune", "--init", "flip.cl")
    problem = tomllib.loads((gpudyno.folder / "flip.toml").read_text())
    assert problem["block"] == ["BLOCK_X", "BLOCK_Y"]
    assert problem["grid"] == ["ceil_div(width, BLOCK_X)", "ceil_div(height, BLOCK_Y)"]


def test_a_template_starts_with_its_block_its_switch_and_its_shared_memory(gpudyno):
    (gpudyno.folder / "k.cu").write_text("""
        template <unsigned blockSize, bool whole> __global__ void k(float* y, int n) {
          extern __shared__ float parts[];
          y[blockIdx.x * blockSize + threadIdx.x] = parts[threadIdx.x] = whole;
        }""")
    gpudyno("tune", "--init", "k.cu")
    problem = tomllib.loads((gpudyno.folder / "k.toml").read_text())
    assert (problem["block"], problem["shared"]) == ("blockSize", "8 * blockSize")
    assert problem["tune"]["whole"] == [False, True]
    assert gpudyno("tune", "k.toml", "--list").returncode == 0


def start(gpudyno, code, *options):
    """The problem that --init writes, and its lines that are marked as guesses."""
    (gpudyno.folder / "k.cu").write_text(code)
    done = gpudyno("tune", "--init", "k.cu", *options)
    assert done.returncode == 0, done.stderr
    text = (gpudyno.folder / done.stdout.split()[1].rstrip(".")).read_text()
    marked = [line for line in text.splitlines() if "# GUESS: " in line]
    assert done.stdout.count(" guesses ") == len(marked)
    return tomllib.loads(text), "\n".join(marked)


def test_a_named_kernel_gets_its_hosts_launch_and_cpu_function(gpudyno, examples):
    code = (examples / "whole_files/layernorm.cu").read_text()
    code = re.sub(r"#ifdef USE_F32.*?#endif", "using activation = __nv_bfloat16;", code, flags=re.S)
    assert start(gpudyno, code)[0]["grid"] == "ceil_div(N, BLOCK)"
    problem, marked = start(gpudyno, code, "--kernel", "layernorm_by_warp")
    assert problem["args"][:5] == [
        "out bf16 out[N, C]",
        "out f32 mean[N]",
        "out f32 rstd[N]",
        "in bf16 inp[N, C]",
        "in bf16 weight[C]",
    ]
    assert (problem["grid"], problem["where"]) == ("ceil_div(N * 32, BLOCK)", ["BLOCK % 32 == 0"])
    assert problem["check"]["reference"].endswith("weight, bias, N, 1, C)")
    assert marked.startswith("reference")
    assert (
        "'layernorm_by_warp'?"
        in gpudyno("tune", "--init", "k.cu", "--kernel", "layernorm_by_wrap").stderr
    )


def test_a_type_under_a_condition_is_asked_of_the_compiler_or_left_open(gpudyno, examples):
    problem, marked = start(gpudyno, (examples / "whole_files/layernorm.cu").read_text())
    compiler = shutil.which("nvcc") or Path("/usr/local/cuda/bin/nvcc").exists()
    assert problem["args"][0] == f"out {'bf16' if compiler else '?'} out[N, C]"
    assert ("the type of out" in marked) == (not compiler)


def test_a_tiled_product_gets_its_tiles_conditions_and_a_reference(gpudyno, examples):
    code = (examples / "whole_files/sgemm.cu").read_text()
    problem, marked = start(gpudyno, code)
    assert problem["args"][4:] == [
        "in f32 A[M * K]",
        "in f32 B[K * N]",
        "f32 beta = 0.5",
        "inout f32 C[M * N]",
    ]
    assert (problem["block"], problem["grid"]) == (
        "NUM_THREADS",
        ["ceil_div(N, BN)", "ceil_div(M, BM)"],
    )
    assert [values[0] for values in problem["tune"].values()] == [64, 128, 8, 32, 64, 2, 4, 4, 128]
    assert "(BN // WN) * (BM // WM) == (NUM_THREADS // 32)" in problem["where"]
    assert "grid" not in marked
    assert "B[term * N + column]" in problem["check"]["code"]

    alone, marked = start(
        gpudyno, code[: code.index("void run_sgemm")], "--kernel", "sgemm_by_warps"
    )
    assert alone["grid"] == problem["grid"]
    assert all(f"\n{key} = " in "\n" + marked for key in ("block", "grid", "BM"))


def test_halves_and_a_matrix_stored_by_columns_are_read(gpudyno, examples):
    problem, _ = start(gpudyno, (examples / "whole_files/hgemm.cu").read_text())
    assert problem["args"][:4] == [
        "in f16 A[M * K]",
        "in f16 B[K * N]",
        "out f16 C[M * N]",
        "u64 M",
    ]
    assert "B[column * K + term]" in problem["check"]["code"]


def test_what_is_not_known_is_marked_and_an_unknown_type_stops_the_run(gpudyno):
    problem, marked = start(
        gpudyno,
        """struct Body { float mass; };
        __global__ void k(float* total, float* parts, const Body* bodies, float gain, int n) {
          int i = blockIdx.x * blockDim.x + threadIdx.x;
          if (i < n) atomicAdd(total, gain * bodies[i].mass);
          parts[blockIdx.x] = 1;
        }
        void run(int count) { k<<<(count + 127) / 128, 128>>>(a, b, c, unknown(), count); }""",
    )
    assert problem["args"][0] == "inout f32 total[1] = 0"
    assert problem["grid"] == "(n + (BLOCK - 1)) // BLOCK"
    assert re.findall(r"\w+ [\w?]+ (\w+)\[|f32 (gain)", marked) == [
        ("parts", ""),
        ("bodies", ""),
        ("", "gain"),
    ]
    assert "in place of the ?" in gpudyno("tune", "k.toml", "--list").stderr


@pytest.mark.parametrize("name", ["layernorm", "softmax", "sgemm", "hgemm"])
def test_whole_files_reach_a_verified_winner_with_no_edit(gpudyno, devices, examples, name):
    if not any(one["id"].startswith("cuda") for one in devices):
        pytest.skip("this machine has no cuda device")
    start(gpudyno, (examples / f"whole_files/{name}.cu").read_text())
    result = gpudyno.result("tune", "k.toml", "--budget", "3")
    assert result["tunings"][0]["check"] == "verified"
    assert result["hosts"][0]["versions"]["kernel compiler"].startswith("nvcc")
    assert all(one["status"] != "wrong" for one in result["measurements"])


def test_a_launch_may_have_split_brackets_and_a_block_that_the_host_overrules(gpudyno):
    problem, marked = start(
        gpudyno,
        """__global__ void k(float* y, int n) {
          int i = blockIdx.x * blockDim.x + threadIdx.x;
          if (i < n) y[i] = 1;
        }
        void run(float* y, int n, int threads) {
          threads = 64;
          k << <ceil_div(n, threads), threads >> > (y, n);
        }""",
    )
    assert (problem["grid"], problem["tune"], marked) == ("ceil_div(n, BLOCK)", {"BLOCK": [64]}, "")


@pytest.mark.parametrize(
    ("statements", "direction"),
    [
        ("y[i] = 2; y[i] *= y[i];", "out"),
        ("float* p = y + i; p[0] = 2; p[0] /= 3;", "out"),
        ("y[i] = 2 * y[i];", "inout"),
        ("y[i] += 2;", "inout"),
        ("float* p = y + i; float v = y[i]; p[0] = v;", "inout"),
    ],
)
def test_an_array_that_is_only_read_back_is_an_output(gpudyno, statements, direction):
    problem, marked = start(
        gpudyno,
        f"""__global__ void k(float* y, int n) {{
          int i = blockIdx.x * blockDim.x + threadIdx.x;
          if (i < n) {{ {statements} }}
        }}""",
    )
    assert problem["args"][0] == f"{direction} f32 y[n]"
    assert ("its direction" in marked) == (direction == "out")


def test_one_stage_takes_the_hosts_sizes_but_not_the_whole_works_reference(gpudyno):
    problem, _ = start(
        gpudyno,
        """void both_cpu(float* y, float* sums, int P, int Q, int R) { sums[0] = 1; y[0] = 2; }
        __global__ void k(float* y, float* sums, int P, int Q, int R) {
          int i = blockIdx.x * blockDim.x + threadIdx.x;
          if (i < P * Q * R) y[i] = sums[i];
        }
        int main() { int P = 4; int Q = 2000; int R = 300; }""",
    )
    assert "check" not in problem
    assert problem["size"] == {"P": 4, "Q": 2000, "R": 300}


def test_two_sides_stay_within_a_block(gpudyno):
    problem, _ = start(
        gpudyno,
        """__global__ void k(float* y, int w, int h) {
          int i = blockIdx.x * blockDim.x + threadIdx.x, j = blockIdx.y * blockDim.y + threadIdx.y;
          if (i < w && j < h) y[j * w + i] = 1;
        }
        void run(float* y, int w, int h) {
          dim3 block(64, 4);
          k<<<dim3(ceil_div(w, block.x), ceil_div(h, block.y)), block>>>(y, w, h);
        }""",
    )
    assert problem["where"] == ["BLOCK_X * BLOCK_Y <= 1024"]
    assert 1 in problem["tune"]["BLOCK_Y"]


def test_a_flat_index_over_or_modulo_a_size_has_fewer_values(gpudyno):
    problem, _ = start(
        gpudyno,
        """__global__ void k(float* y, const float* gain, const float* shift, int h, int w) {
          int i = blockIdx.x * blockDim.x + threadIdx.x;
          int line = i / w;
          y[i] = gain[line] + shift[i % w];
        }""",
    )
    assert problem["args"][:3] == ["out f32 y[h, w]", "in f32 gain[h]", "in f32 shift[w]"]


def test_wide_stores_need_whole_vectors(gpudyno):
    problem, marked = start(
        gpudyno,
        """template <int SPAN = 8> __global__ void k(float* y, int h, int w) {
          int line = blockIdx.x * blockDim.x + threadIdx.x;
          if (line >= h) return;
          for (int j = 0; j < SPAN; j += 4) reinterpret_cast<float4*>(&y[line * w + j])[0] = {};
        }""",
    )
    assert problem["where"] == ["w % 4 == 0", "SPAN % 4 == 0"]
    assert "whole vectors" in marked
