"""What only a GPU shows of tune() and check(): streams, illegal addresses and Triton."""

import pytest
from module import gpudyno
from tuning import arrays_in, reasons, start_script

pytestmark = pytest.mark.usefixtures("own_folders")


@pytest.mark.parametrize("n", [2**10, 2**22])
def test_work_on_another_stream_must_be_joined_at_both_ends(n):
    arrays = arrays_in("torch-cuda")
    torch, streams = arrays.xp, []

    def kernel(x, MODE):
        if not streams:
            streams.append(torch.cuda.Stream())
        side, current = streams[0], torch.cuda.current_stream()
        if MODE in ("joined", "left"):
            side.wait_stream(current)
        if MODE == "lingers":
            with torch.cuda.stream(side):
                torch.cuda._sleep(20_000_000)
            return x.sin()
        with torch.cuda.stream(side):
            y = x.sin()
        if MODE in ("joined", "early"):
            current.wait_stream(side)
        return y

    modes = ["joined", "left", "early", "loose", "lingers"]
    best = gpudyno.tune(
        kernel, {"MODE": modes}, reference=torch.sin, inputs=arrays.vector, sizes={"n": n}
    )
    found = reasons(best, "MODE")
    assert found.pop("joined") is None
    assert all("another stream" in str(reason) for reason in found.values()), found


def test_cupys_and_bare_streams_must_be_joined_too():
    arrays = arrays_in("cupy")
    cupy, streams = arrays.xp, []

    def kernel(x, MODE):
        if not streams:
            streams.append(cupy.cuda.Stream(non_blocking=True))
        side, current = streams[0], cupy.cuda.get_current_stream()
        side.wait_event(current.record())
        y = cupy.empty_like(x)
        if MODE == "bare":
            # As an extension would, unseen by its library.
            y.data.copy_from_device_async(x.data, x.nbytes, side)
            return y
        with side:
            y[:] = x
        if MODE == "joined":
            current.wait_event(side.record())
        return y

    modes = ["joined", "left", "bare"]
    best = gpudyno.tune(
        kernel, {"MODE": modes}, reference=lambda x: x + 0, inputs=arrays.vector, sizes={"n": 2**25}
    )
    found = reasons(best, "MODE")
    assert found.pop("joined") is None
    assert all("another stream" in str(reason) for reason in found.values()), found


def test_cupys_kernels_may_crash_hang_and_wait():
    arrays = arrays_in("cupy")
    cupy = arrays.xp
    code = """extern "C" __global__ void twice(float* y, const float* x, int n) {
      const int i = blockIdx.x * blockDim.x + threadIdx.x;
      for (long long start = clock64(); MODE == 2 && i == 0 && clock64() - start < 8e9;) {}
      if (i < n) y[i + (MODE == 1 ? 1LL << 40 : 0)] = 2 * x[i];
    }"""

    builds = [cupy.RawKernel(code, "twice", options=(f"-DMODE={mode}",)) for mode in range(4)]

    def kernel(x, MODE):
        y = cupy.empty_like(x)
        builds[MODE](((len(x) + 255) // 256,), (256,), (y, x, cupy.int32(len(x))))
        if MODE == 3:
            y[0].item()
        return y

    best = gpudyno.tune(
        kernel,
        {"MODE": range(4)},
        reference=lambda x: 2 * x,
        inputs=arrays.vector,
        sizes={"n": 2**20},
        timeout=1,
    )
    found = reasons(best, "MODE")
    assert (best.winner, found[3]) == ({"MODE": 0}, None)
    assert "illegal" in found[1].lower()
    assert "it hung" in found[2]


CELL = """
import torch, triton, triton.language as tl, gpudyno

@triton.jit
def halved(x):
    return x / 2

configs = [triton.Config({"B": 32, "FLAW": flaw}, num_warps=2) for flaw in (0, 1, 2)]

@triton.autotune(configs, key=["n"])
@triton.jit
def product(c, a, b, n, B: tl.constexpr, FLAW: tl.constexpr):
    rows, columns = tl.program_id(0) * B + tl.arange(0, B), tl.program_id(1) * B + tl.arange(0, B)
    sums = tl.zeros((B, B), tl.float32)
    for k in range(B * (FLAW == 1), n, B):
        terms = k + tl.arange(0, B)
        left = tl.load(a + rows[:, None] * n + terms[None, :])
        sums = tl.dot(left, tl.load(b + terms[:, None] * n + columns[None, :]), sums)
    tl.store(c + rows[:, None] * n + columns[None, :] + (FLAW == 2) * 2**40, halved(sums))

def kernel(a, b):
    c = torch.empty_like(a)
    product[len(a) // 32, len(a) // 32](c, a, b, len(a))
    return c

best = gpudyno.tune(kernel, configs, reference=lambda a, b: a @ b / 2, sizes={"n": 512},
                    inputs=lambda n: torch.randn(2, n, n, device="cuda").unbind())
print(best, best.config is configs[0], gpudyno.find_tuned(kernel)["FLAW"], sep="\\n")
"""


def test_a_notebooks_triton_kernel_keeps_its_decorator_and_its_tf32(tmp_path):
    arrays_in("torch-cuda")
    pytest.importorskip("triton")
    cell = f"""import linecache
text = {CELL!r}
linecache.cache["/cells/1.py"] = (len(text), None, text.splitlines(True), "/cells/1.py")
exec(compile(text, "/cells/1.py", "exec"))"""
    said = start_script(tmp_path, cell).communicate(timeout=200)[0]
    assert said.endswith("True\n0\n"), said
    assert "1 in agreement with the reference, 1 wrong, 1 failed" in said
    assert "it rounds as tf32 does" in said
