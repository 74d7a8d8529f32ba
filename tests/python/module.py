"""The module of the build, or an installed one if the build has none."""

import os
import sys
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / os.environ.get("GPUDYNO_BUILD", "build") / "python"))
gpudyno = pytest.importorskip("gpudyno", reason="this build has no Python module")


def noise(count, seed=1):
    return np.random.default_rng(seed).standard_normal(2 * count, np.float32).view(np.complex64)


def tone(count, cycles_a_sample, drift=0):
    time = np.arange(count)
    return np.exp(2j * np.pi * time * (cycles_a_sample + drift / 2 * time)).astype(np.complex64)


def powers(samples, length):
    rows = np.asarray(samples, np.complex128)[: len(samples) // length * length]
    return np.abs(np.fft.fft(rows.reshape(-1, length))) ** 2


def assert_close(found, expected):
    assert found.shape == expected.shape
    assert np.linalg.norm(found - expected) <= 2e-6 * np.linalg.norm(expected)
