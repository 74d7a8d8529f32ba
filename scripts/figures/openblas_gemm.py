#!/usr/bin/env python3
"""Prints OpenBLAS's best FLOP/s in a square matrix product, f32 then f64, and its kernel's name.

OPENBLAS_CORETYPE picks the kernel. Needs the package libopenblas0.
"""

import ctypes
import random
import time
from array import array

ORDER = 3072
ROW_MAJOR, AS_IT_IS = 101, 111


def best_rate(blas: ctypes.CDLL, code: str) -> float:
    product = blas.cblas_sgemm if code == "f" else blas.cblas_dgemm
    real = ctypes.c_float if code == "f" else ctypes.c_double
    # A prime period, so that no two rows are alike.
    values = array(code, (random.uniform(-1, 1) for _ in range(10007)))
    matrices = [values * (ORDER * ORDER // len(values) + 1) for _ in range(3)]
    a, b, c = (ctypes.c_void_p(matrix.buffer_info()[0]) for matrix in matrices)
    shape = (ROW_MAJOR, AS_IT_IS, AS_IT_IS, ORDER, ORDER, ORDER)
    times = []
    for _ in range(4):
        start = time.perf_counter()
        product(*shape, real(1), a, ORDER, b, ORDER, real(0), c, ORDER)
        times.append(time.perf_counter() - start)
    return 2 * ORDER**3 / min(times)


def main() -> None:
    blas = ctypes.CDLL("libopenblas.so.0")
    blas.openblas_get_corename.restype = ctypes.c_char_p
    print(best_rate(blas, "f"), best_rate(blas, "d"), blas.openblas_get_corename().decode())


if __name__ == "__main__":
    main()
