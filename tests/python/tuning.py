"""What the tests of tune() and check() share: one set of tests for every kind of array."""

import importlib
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from module import gpudyno

PLACES = ["numpy", "torch-cpu", "torch-cuda", "cupy"]


class Arrays:
    """Makes arrays of one library. It travels to the workers by its name alone."""

    def __init__(self, place):
        self.place = place
        self.gpu = place in ("torch-cuda", "cupy")

    @property
    def xp(self):
        return importlib.import_module(self.place.split("-")[0])

    def put(self, array):
        if self.place.startswith("torch"):
            return self.xp.from_numpy(array).to(self.place.split("-")[1])
        return self.xp.asarray(array)

    def normal(self, *shape, dtype=np.float32):
        return self.put(np.random.default_rng(1).standard_normal(shape).astype(dtype))

    def vector(self, n):
        return (self.normal(n),)

    def copy(self, array):
        return array.clone() if self.place.startswith("torch") else array.copy()


def arrays_in(place):
    library = pytest.importorskip(place.split("-")[0])
    if place == "torch-cuda" and not library.cuda.is_available():
        pytest.skip("PyTorch finds no GPU")
    return Arrays(place)


def reasons(tuning, parameter):
    """Why each configuration has no time, or None, by one parameter's value."""
    return {one["params"][parameter]: one.get("reason") for one in tuning.result["measurements"]}


def start_script(folder, text, *arguments):
    (folder / "script.py").write_text(text)
    path = os.pathsep.join([str(Path(gpudyno.__file__).parents[1]), *sys.path])
    return subprocess.Popen(
        [sys.executable, "script.py", *arguments],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": path},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
