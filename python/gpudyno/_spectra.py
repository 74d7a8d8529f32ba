import threading
from functools import lru_cache
from typing import Any, Literal

from . import _native
from ._samples import Transform, Window, named, prepare

Scale = Literal["raw", "spectrum", "density"]


@lru_cache(maxsize=16)
def plan_for(
    transform: Transform,
    scale: str,
    sample_rate: float,
    decibels: bool,
    shift: bool,
    user: tuple[int, int],
) -> _native.Plan:
    """A plan serves one `user`, a thread and a stream, since it owns its scratch memory."""
    options = transform.options()
    options.scale = named(_native.Scale, scale)
    options.sample_rate = float(sample_rate)
    options.decibels = bool(decibels)
    options.shift = bool(shift)
    return _native.Plan(options)


def spectra(
    samples: Any,
    length: int = 1024,
    *,
    window: Window = "none",
    overlap: int = 0,
    integrate: int = 1,
    scale: Scale = "raw",
    sample_rate: float = 1,
    decibels: bool = False,
    shift: bool = False,
    device: str | None = None,
) -> Any:
    """Power spectra as float32 rows, in an array of the same library and place as `samples`.

    On a GPU's array the work is queued on that library's current stream, and is not waited for.
    `device="cuda:0"` sends samples in host memory through a GPU.
    """
    source, transform = prepare(samples, device, length, window, overlap, integrate)
    user = (threading.get_ident(), source.stream)
    plan = plan_for(transform, scale, sample_rate, decibels, shift, user)
    rows = source.new_floats((plan.rows(samples.shape[0]), plan.bins()))
    plan.run(source.lend(), rows.lend(), source.stream)
    if source.card is None:
        plan.wait()
    return rows.data
