from collections.abc import Callable
from enum import Enum

version: str

Detector = Enum("Detector", "local seti")
Format = Enum("Format", "cu8 cs8 cs16 cf32 ru8 rs8 rs16 rf32")
Scale = Enum("Scale", "raw spectrum density")
Window = Enum("Window", "none hann hamming blackman blackmanharris nuttall flattop bartlett tukey")

class BinRange:
    def __init__(self, first: int, last: int, /) -> None: ...

class Options:
    device: str
    format: Format
    length: int
    window: Window
    overlap: int
    integrate: int
    scale: Scale
    sample_rate: float
    decibels: bool
    shift: bool
    threshold: float | None
    spikes_per_row: int
    exclude: list[BinRange]

class SweepOptions:
    lanes: list[Options]
    whiten: bool
    chirp: float
    chirp_range: float
    chirp_step: float | None
    merge: bool
    pulses: bool
    segment: int | None
    pulse_threshold: float
    detector: Detector
    most_spikes: int | None

class LaneStatus:
    rates: int
    chirp_step: float
    threshold: float
    segment: int
    rows: int
    spoiled_rows: int
    pulse_rates: int
    dropped_spikes: int

class Plan:
    def __init__(self, options: Options, /) -> None: ...
    def bins(self) -> int: ...
    def rows(self, samples: int, /) -> int: ...
    def run(self, samples: object, spectra: object, stream: int, /) -> None: ...
    def wait(self) -> None: ...

def search(
    options: SweepOptions, samples: object, stream: int, /
) -> tuple[bytearray, LaneStatus]: ...
def follow_parent(parent: str, /) -> bool: ...
def serve(parent: str, ask: Callable[[str], str], call: Callable[[], str], /) -> int: ...
def find_tuned(
    kernel: str,
    device: str,
    size: dict[str, float],
    defaults: dict[str, str],
    flags: list[str],
    file: str,
    /,
) -> tuple[str, dict[str, str]]: ...
def upload(to: object, source: object, stream: int, /) -> None: ...
def download(to: object, source: object, stream: int, /) -> None: ...
