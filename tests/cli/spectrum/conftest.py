import csv
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest


class Spectrum:
    """Runs `gpudyno spectrum`, or `drift`. `last` is the latest run."""

    def __init__(self, program, command="spectrum"):
        self.program = program
        self.command = command
        self.folder = program.folder
        self.always = ()

    def save(self, name, contents):
        (self.folder / name).write_bytes(bytes(contents))
        return name

    def __call__(self, name, *arguments, status=0, piped=False, **options):
        if piped:
            with subprocess.Popen(["cat", self.folder / name], stdout=subprocess.PIPE) as cat:
                return self("-", *arguments, status=status, stdin=cat.stdout, **options)
        device = () if "--device" in arguments else ("--device", "cpu")
        self.last = self.program(self.command, name, *device, *self.always, *arguments, **options)
        assert self.last.returncode == status, self.last.stderr
        return self.last

    def spectra(self, name, *arguments, **options):
        self(name, *arguments, "--spectra", "out.npy", **options)
        return np.load(self.folder / "out.npy")

    def signals(self, name, *arguments, option="--signals", **options):
        return self.spikes(name, *arguments, option=option, **options)

    def spikes(self, name, *arguments, option="--spikes", **options):
        lines = self(name, *arguments, option, "-", **options).stdout.splitlines()
        return [{key: float(text) for key, text in row.items()} for row in csv.DictReader(lines)]

    def refusal(self, name, *arguments, **options):
        """The message of a run that must exit 2 and leave the folder as it was."""
        before = sorted(self.folder.iterdir())
        message = self(name, *arguments, status=2, **options).stderr
        assert sorted(self.folder.iterdir()) == before
        return message


@pytest.fixture
def spectrum(gpudyno):
    return Spectrum(gpudyno)


@pytest.fixture(params=["cpu", "cuda:0"])
def on_device(request, devices):
    if request.param not in [found["id"] for found in devices]:
        pytest.skip(f"this machine has no {request.param}")
    return ("--device", request.param)


@pytest.fixture
def public_recordings():
    if "GPUDYNO_TEST_DATA" not in os.environ:
        pytest.skip("GPUDYNO_TEST_DATA does not name the folder of public recordings")
    return Path(os.environ["GPUDYNO_TEST_DATA"]).resolve() / "recordings"


@pytest.fixture
def drift(gpudyno):
    return Spectrum(gpudyno, "drift")
