"""Sums of squares along rows, a block of rows at a time. It needs no GPU."""

from typing import Any

import gpudyno
import numpy as np


def energies(x: Any, ROWS: int) -> Any:
    return np.concatenate([(x[at : at + ROWS] ** 2).sum(1) for at in range(0, len(x), ROWS)])


def exact(x: Any) -> Any:
    return (x.astype(np.float64) ** 2).sum(1)


def make(n: int) -> Any:
    return (np.random.default_rng().standard_normal((n, 512), np.float32),)


best = gpudyno.tune(
    energies, params={"ROWS": [4096, 8, 64, 512]}, reference=exact, inputs=make, sizes={"n": 4096}
)
print(best)
print(best.winner["ROWS"], gpudyno.find_tuned(energies, {"n": 5000}))
