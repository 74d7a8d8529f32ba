import json
from pathlib import Path

import pytest

# The tests' kernels are written once, in what CUDA and OpenCL share.
DIALECT = """
#ifdef __OPENCL_VERSION__
#define KERNEL __kernel void
#define GLOBAL __global
#define INDEX ((int)get_global_id(0))
#else
#define KERNEL __global__ void
#define GLOBAL
#define INDEX ((int)(blockIdx.x * blockDim.x + threadIdx.x))
#endif
"""


class Tuner:
    """Writes problems into the scratch folder, and tunes them on one device."""

    def __init__(self, program, device):
        self.program = program
        self.card = device["spec"]["card"]
        self.cuda = device["id"].startswith("cuda")
        self.source = "kernel.cu" if self.cuda else "kernel.cl"
        self.command = ("tune", "problem.toml", "--device", device["id"])

    def write(self, code, problem):
        (self.program.folder / self.source).write_text(DIALECT + code)
        (self.program.folder / "problem.toml").write_text(f'source = "{self.source}"\n{problem}')

    def __call__(self, *arguments):
        return self.program(*self.command, *arguments)

    def result(self, *arguments, status=0):
        return self.program.result(*self.command, *arguments, status=status)

    def by(self, parameter, *arguments, status=0):
        """The tuning run's summary, and its measurements by one parameter's value."""
        result = self.result(*arguments, status=status)
        rows = {one["params"][parameter]: one for one in result["measurements"]}
        return result["tunings"][0], rows

    def read(self, name):
        return json.loads((self.program.folder / name).read_text())


@pytest.fixture(autouse=True)
def _own_folders(monkeypatch, tmp_path, tmp_path_factory):
    """One cache serves all tests, so that a device's limits are measured once."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "cache"))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    # Or PoCL compiles each kernel again inside its first launch.
    monkeypatch.setenv("POCL_WORK_GROUP_SPECIALIZATION", "0")


@pytest.fixture(params=["cuda", "opencl"])
def tuner(request, gpudyno, devices):
    """On a back end's first GPU, or else its first device."""
    found = [one for one in devices if one["id"].startswith(request.param)]
    if not found:
        pytest.skip(f"this machine has no {request.param} device")
    return Tuner(gpudyno, max(found, key=lambda one: one["spec"]["card"]))


@pytest.fixture
def examples():
    return Path(__file__).resolve().parents[3] / "examples/tune"
