"""A dynamometer for GPUs. See docs/reference/python.md."""

from ._copies import download, upload
from ._drift import drift
from ._native import version as __version__
from ._results import load, run
from ._search import pulses, spikes
from ._spectra import spectra
from ._tuning import Tuning, WrongKernelError, check, find_tuned, tune

__all__ = [
    "__version__",
    "download",
    "drift",
    "load",
    "pulses",
    "run",
    "spectra",
    "spikes",
    "upload",
]
__all__ += ["Tuning", "WrongKernelError", "check", "find_tuned", "tune"]
