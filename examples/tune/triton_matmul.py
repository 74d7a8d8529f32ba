"""A product of f16 matrices in Triton. Run this file to tune it."""

# Triton reads its kernels' annotations, and need not be installed where types are checked.
# mypy: disable-error-code="import-not-found, import-untyped, no-untyped-def, untyped-decorator"

import itertools

import gpudyno
import torch
import triton
import triton.language as tl

CONFIGS = [
    triton.Config({"BM": m, "BN": n, "BK": k, "GROUP": 8}, num_warps=warps, num_stages=stages)
    for (m, n), k, warps, stages in itertools.product(
        [(64, 64), (64, 128), (128, 64), (128, 128), (64, 256), (256, 64), (128, 256)],
        [32, 64],
        [4, 8],
        [3, 4],
    )
]


@triton.autotune(CONFIGS, key=["M", "N", "K"])
@triton.jit
def product(
    a, b, c, M, N, K, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr, GROUP: tl.constexpr
):
    # Neighbouring programs go down a band of GROUP tiles, so that they share B in the cache.
    in_band = GROUP * tl.cdiv(N, BN)
    band, place = tl.program_id(0) // in_band, tl.program_id(0) % in_band
    height = min(tl.cdiv(M, BM) - band * GROUP, GROUP)
    rows = (band * GROUP + place % height) * BM + tl.arange(0, BM)
    columns = place // height * BN + tl.arange(0, BN)
    terms = tl.arange(0, BK)
    left = a + (rows % M)[:, None] * K + terms[None, :]
    right = b + terms[:, None] * N + (columns % N)[None, :]
    sums = tl.zeros((BM, BN), tl.float32)
    for done in range(0, K, BK):
        x = tl.load(left, terms[None, :] < K - done, 0.0)
        y = tl.load(right, terms[:, None] < K - done, 0.0)
        sums = tl.dot(x, y, sums)
        left += BK
        right += BK * N
    inside = (rows[:, None] < M) & (columns[None, :] < N)
    tl.store(c + rows[:, None] * N + columns[None, :], sums.to(tl.float16), inside)


def matmul(a, b):
    (m, k), n = a.shape, b.shape[1]
    c = a.new_empty(m, n)
    product[lambda p: (triton.cdiv(m, p["BM"]) * triton.cdiv(n, p["BN"]),)](a, b, c, m, n, k)
    return c


def make(m, n, k):
    return torch.randn(m, k, device="cuda").half(), torch.randn(k, n, device="cuda").half()


if __name__ == "__main__":
    sizes = {"m": 4096, "n": 4096, "k": 4096}
    print(
        gpudyno.tune(
            matmul, reference=torch.matmul, inputs=make, sizes=sizes, flops="2 * m * n * k"
        )
    )
