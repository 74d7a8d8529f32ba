"""The softmax of each row in Triton. Run this file to tune it."""

# Triton reads its kernels' annotations, and need not be installed where types are checked.
# mypy: disable-error-code="import-not-found, import-untyped, no-untyped-def, untyped-decorator"

import itertools

import gpudyno
import torch
import triton
import triton.language as tl

CONFIGS = [
    triton.Config({"ROWS": rows}, num_warps=warps, num_stages=stages)
    for rows, warps, stages in itertools.product([1, 2, 4, 8], [4, 1, 2, 8, 16], [1, 2, 3])
]


@triton.jit
def rows_softmax(y, x, rows, columns, WIDTH: tl.constexpr, ROWS: tl.constexpr):
    places = tl.arange(0, WIDTH)
    first = tl.program_id(0) * ROWS
    for row in tl.range(first, min(first + ROWS, rows)):
        values = tl.load(x + row * columns + places, places < columns, -float("inf"))
        powers = tl.exp(values - tl.max(values, 0))
        tl.store(y + row * columns + places, powers / tl.sum(powers, 0), places < columns)


def softmax(x, ROWS, **launch):
    rows, columns = x.shape
    y = torch.empty_like(x)
    width = triton.next_power_of_2(columns)
    rows_softmax[(triton.cdiv(rows, ROWS),)](y, x, rows, columns, width, ROWS, **launch)
    return y


def exact(x):
    return x.double().softmax(1)


def make(rows, columns):
    return (torch.randn(rows, columns, device="cuda"),)


if __name__ == "__main__":
    print(
        gpudyno.tune(
            softmax, CONFIGS, reference=exact, inputs=make, sizes={"rows": 8192, "columns": 4096}
        )
    )
